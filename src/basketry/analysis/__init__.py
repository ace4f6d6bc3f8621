"""Work on rules: making, measuring, pruning, testing, validating and recommending."""
