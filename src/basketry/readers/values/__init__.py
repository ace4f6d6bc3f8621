"""Amounts and times in the forms that spreadsheets and shops write, read a column at a time.

Arrow does the work on each distinct cell. It is handed no Python values, which would import pandas.
"""
