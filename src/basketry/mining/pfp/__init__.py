"""Parallel FP-growth, and its three variants: `auto`, `fpgrowth` and `nlist`. Start at pfp.py."""
