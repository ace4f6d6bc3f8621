"""Each layout turns the columns of a table into batches of baskets."""

LAYOUT_MODULES = {
    "baskets": f"{__name__}.baskets",
    "lines": f"{__name__}.lines",
    "onehot": f"{__name__}.onehot",
    "table": f"{__name__}.attributes",
}
