"""How good and how fast the offers are."""
