"""The public functions, and `Baskets`, `Itemsets` and `Rules` as fronts that hold no logic.

Options are passed on by name, and `documented` adds their help to each docstring's `Args`.
"""
