"""The commands that use a saved result."""

from dataclasses import fields

import pyarrow as pa

from basketry.analysis.recommending import CartOptions, Recommendation
from basketry.api.front import inner_of
from basketry.api.functions import load
from basketry.api.ruleset import Rules
from basketry.cli.messages import say
from basketry.cli.parser import Given, command
from basketry.model.arrays import Lists, Texts
from basketry.model.errors import InputError
from basketry.model.items import Items
from basketry.model.options import checked
from basketry.results.origin import COLUMN_FORMATS
from basketry.writers.document import Document
from basketry.writers.output import Output
from basketry.writers.spelling import LONGEST_SHOWN_NAME, item_list


@command(("rules", "Rules that were saved as Parquet."), Cart=[CartOptions], Output=[Output])
def recommend(given: Given) -> None:
    """Offer items for a cart, by the most confident rules and then as best-sellers."""
    wanted, output, path = checked(CartOptions, given), checked(Output, given), given["rules"]
    format_name = output.one_of("table", "csv", "tsv", "jsonl")
    saved = load(path)
    if not isinstance(saved, Rules):
        raise InputError(f"{path} holds itemsets. Make rules of them first, with basketry rules.")
    origin, offers = inner_of(saved).origin, saved.recommend(wanted.cart, wanted.top)
    for note in origin.labels("cart", wanted.cart)[1]:
        say(f"Note: {note}")
    with output.open([path]) as stream:
        output.chosen().write(_document(offers, origin.items, format_name == "table"), stream)


def _document(offers: list[Recommendation], items: Items, is_table: bool) -> Document:
    columns = {
        member.name: pa.array([getattr(offer, member.name) for offer in offers])
        for member in fields(Recommendation)
    }
    columns["item"] = columns["item"].cast(pa.int64() if items.integers else pa.large_string())
    antecedents = (items.labels_of_strings(map(str, offer.antecedent)) for offer in offers)
    columns["antecedent"] = items.to_arrow(Lists.of(antecedents))
    if is_table:
        columns["item"] = Texts.of(
            item_list([offer.item], LONGEST_SHOWN_NAME) for offer in offers
        ).to_arrow()
        reasons = (
            item_list(offer.antecedent, LONGEST_SHOWN_NAME) or "(a best-seller)" for offer in offers
        )
        columns["because of"] = Texts.of(reasons).to_arrow()
        del columns["antecedent"], columns["best_seller"]
    batch = pa.record_batch(columns)
    return Document("offers", batch.schema, [batch], len(offers), COLUMN_FORMATS, items=items)
