"""Benchmarks, run as modules from the root: python -m benchmarks.NAME --help."""
