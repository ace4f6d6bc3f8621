import csv
import io
import json
from dataclasses import asdict, fields
from typing import Annotated

import pyarrow as pa

from basketry import api
from basketry.analysis.recommending import Recommendation
from basketry.cli.messages import say
from basketry.cli.output import Output
from basketry.cli.parser import argument, option
from basketry.core.errors import InputError, OptionError
from basketry.results.rules import Rules
from basketry.writers.document import Document
from basketry.writers.escaping import json_string
from basketry.writers.readable import item_list


def recommend(
    rules: Annotated[str, argument("RULES", "Rules that were saved as Parquet.")],
    output: Output,
    cart: Annotated[
        list[str] | None, option("Cart", "ITEM", "What is in the cart. May be repeated.")
    ] = None,
    top: Annotated[int, option("Cart", "N", "How many items to offer.")] = 5,
) -> None:
    """Offer items for a cart, by the most confident rules and then as best-sellers."""
    format_name = output.chosen().name
    if format_name not in ("table", "csv", "tsv", "jsonl"):
        raise OptionError(
            f"Recommendations are written as table, csv, tsv or jsonl, not {format_name}."
        )
    saved = api.load(rules)
    if not isinstance(saved, Rules):
        raise InputError(f"{rules} holds itemsets. Make rules of them first, with basketry rules.")
    found = saved.recommend(cart or (), top)
    for note in saved._origin.items.named("cart", saved._names(cart))[1]:
        say(f"Note: {note}")
    if format_name == "jsonl":
        text = "\n".join(json.dumps(asdict(row)) for row in found)
    else:
        text = _table(found) if format_name == "table" else _delimited(found, format_name)
    output.print(text, [rules])


def _table(found: list[Recommendation]) -> str:
    from basketry.writers.table import as_text

    table = pa.table(
        {
            "item": pa.array([item_list([row.item]) for row in found], pa.large_string()),
            **{
                name: [getattr(row, name) for row in found]
                for name in ("confidence", "lift", "count")
            },
            "because of": pa.array(
                [item_list(row.antecedent) or "(a best-seller)" for row in found], pa.large_string()
            ),
        }
    )
    return as_text(Document("recommendations", table.schema, table.to_batches(), len(found)))


def _delimited(found: list[Recommendation], format_name: str) -> str:
    text = io.StringIO()
    rows = csv.writer(text, delimiter="," if format_name == "csv" else "\t", lineterminator="\n")
    rows.writerow(field.name for field in fields(Recommendation))
    for row in found:
        name = str(row.item)
        # A name that a spreadsheet or a terminal would act on is written as a JSON string.
        is_active = isinstance(row.item, str) and (name[0] in '=+-@"' or not name.isprintable())
        antecedent = json.dumps(
            row.antecedent, ensure_ascii=not all(str(item).isprintable() for item in row.antecedent)
        )
        rows.writerow(
            [
                json_string(name) if is_active else name,
                row.confidence,
                row.lift,
                row.count,
                antecedent,
                json.dumps(row.best_seller),
            ]
        )
    return text.getvalue().rstrip("\n")
