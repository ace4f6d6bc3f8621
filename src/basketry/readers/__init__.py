"""From files, frames and Python values to a `BasketSource`.

A *format* (formats/) opens the source and shows its start to detect/, which gives a plan. The
plan's *layout* (layouts/) then turns the format's columns into baskets, on each scan.
"""
