"""Each layout turns the columns of a table into batches of baskets."""
