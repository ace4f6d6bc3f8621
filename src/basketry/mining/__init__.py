"""Finds frequent itemsets. Each algorithm is written once, as rounds that any engine can run.

planning/ turns what is wanted into searches, and pfp/ and levelwise/ hold the algorithms. The
modules here are what they share.
"""
