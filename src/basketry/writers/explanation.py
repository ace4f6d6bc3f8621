"""What `explain` found, as a page of text."""

from collections.abc import Iterator
from typing import Any

from basketry.writers.spelling import item_list


def explanation_lines(found: Any) -> Iterator[str]:
    both, left, right, total = (
        found.count,
        found.antecedent_count,
        found.consequent_count,
        found.baskets,
    )
    measures = found.measures
    yield f"{item_list(found.antecedent)} -> {item_list(found.consequent)}\n"
    if left:
        low, high = measures["confidence_low"], measures["confidence_high"]
        yield (
            f"Of the {left:,} baskets with the antecedent, {both:,} hold the consequent: "
            f"{both / left:.1%} (95% interval {low:.1%} to {high:.1%})."
        )
    yield f"Of all {total:,} baskets, {right:,} do: {right / total:.1%}.\n"
    for row in (
        ("", "consequent", "not", "all"),
        ("antecedent", both, left - both, left),
        ("not", right - both, total - left - right + both, total - left),
        ("all", right, total - right, total),
    ):
        yield f"{row[0]:<12}" + "".join(
            f"{cell:>14,}" if row[0] else f"{cell:>14}" for cell in row[1:]
        )
    yield ""
    for name, value in measures.items():
        yield f"{name:<16}{'undefined' if value is None else format(value, '.4g')}"
    for title, baskets in (
        ("both sides", found.examples),
        ("only the antecedent", found.counterexamples),
    ):
        if baskets:
            yield f"\nBaskets with {title}"
        yield from (f"  {item_list(basket)}" for basket in baskets)
