"""Engines run rounds of map and reduce. They know no algorithm."""
