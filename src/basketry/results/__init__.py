"""`Itemsets` and `Rules`, as users hold them."""
