"""The columns by which the usual exports of shops, and the results of mining, are known."""

from collections.abc import Sequence

from basketry.readers.detect.words import letters_of

# The basket, the item, and any other columns that tell the export from a table like it.
_SHOPS = (
    ("name", "lineitemname"),  # Shopify's orders
    ("name", "lineitemsku"),
    ("ordername", "producttitle"),  # Shopify's reports
    ("ordernumber", "itemname", "orderstatus"),  # WooCommerce
    ("orderid", "itemname", "orderstatus"),
    ("orderid", "orderitemname"),
    ("transactionid", "item", "paymentid"),  # Square
    ("transactionid", "item", "pricepointname"),
    ("amazonorderid", "productname"),  # Amazon's reports for sellers
    ("amazonorderid", "sku"),
    ("orderid", "productname", "orderitemid", "sku"),
    ("orderid", "productname", "asin"),  # Amazon's histories for buyers
    ("orderid", "title", "asinisbn"),
    ("orderid", "itemname", "listingid"),  # Etsy
)
_RESULTS = (
    ["itemset", "count"],
    ["antecedent", "consequent", "count"],
    ["length", "itemsets"],
    ["basket", "rank", "item"],
    ["support", "itemsets"],  # mlxtend's
    ["antecedents", "consequents"],
)


def shop_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """The positions of the basket and the item, if these are the columns of a known export."""
    position_of = {letters_of(name): at for at, name in enumerate(names)}
    for key, item, *others in _SHOPS:
        if position_of.keys() >= {key, item, *others}:
            return position_of[key], position_of[item]
    return None


def is_result(names: Sequence[str]) -> bool:
    first = [name.casefold() for name in names[:4] if name]
    return any(first[: len(own)] == own for own in _RESULTS)
