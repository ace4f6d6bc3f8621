"""`apriori` and `son`, which find the itemsets of each length from those one item shorter."""
