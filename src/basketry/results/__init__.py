"""What stands behind `Itemsets` and `Rules`: rows in a store, and where they came from."""
