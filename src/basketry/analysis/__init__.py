"""Functions on the arrays of results."""
