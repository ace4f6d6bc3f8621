"""What every layer shares: baskets, items, thresholds, settings and errors."""
