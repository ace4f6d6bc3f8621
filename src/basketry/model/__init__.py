"""What every layer shares: arrays, items, baskets, rows, options and errors."""
