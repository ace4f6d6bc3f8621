"""What the page says about a result, for a reader who did not mine it."""

from collections.abc import Iterator, Mapping
from typing import Any

from basketry.model.errors import plural
from basketry.model.thresholds import Threshold
from basketry.report.charts.rows import RuleRow, percent, shortened
from basketry.report.digest import Digest
from basketry.writers.spelling import item_list

_WIDEST_SIDE = 120


_SETTINGS = {
    "min_count": "In {:,} or more baskets",
    "min_support": "Support of {} or more",
    "min_confidence": "Confidence of {} or more",
    "min_lift": "Lift of {} or more",
    "target": "Only {} itemsets",
    "min_length": "{} or more items",
    "max_length": "No more items than {}",
    "max_consequent": "No more items on the right than {}",
    "containing": "Containing {}",
    "antecedent": "With {} on the left",
    "consequent": "With {} on the right",
    "antecedent_in": "With nothing but {} on the left",
    "consequent_in": "With nothing but {} on the right",
    "apart": "Only pairs that occur together less often than expected",
    "within": "Comparing only baskets that are alike in {}",
    "across": "Only rules that lead to another {}",
    "min_customers": "From {:,} or more customers",
    "by": "Ranked by {}",
    "where": "Only the rows where {}",
    "level": "By {} in place of single products",
    "context": "With {} as further items",
    "prune": "Without the rules that a simpler rule matches",
    "validation_baskets": "Checked on {:,} other baskets",
    "exclude": "Leaving out {}",
    "quantity": "Only the lines where {} is above 0",
    "ignore_case": "Names merged across upper and lower case",
}
_SAID_APART = ("filters", "measures", "top", "top_by", "alpha", "correction")
_DEFAULTS = {"target": "all", "min_length": 1, "max_consequent": 1, "by": "baskets"}
_CORRECTIONS = {"bh": "Benjamini-Hochberg", "holm": "Holm's", "bonferroni": "Bonferroni's"}


def figures(digest: Digest, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if digest.total is not None:
        yield _counted(digest.total, "basket")
    yield _counted(digest.size, digest.kind.removesuffix("s"))
    if digest.size and digest.kind == "rules" and digest.total and not digest.is_short_list:
        yield f"{digest.positive:,}", "with a lift above 1"
    if digest.size and digest.kind == "itemsets":
        number, noun = _counted(digest.longest, "item")
        yield number, f"{noun} in the longest"
    if "min_count" in settings:
        number, noun = _counted(settings["min_count"], "basket")
        yield number, f"{noun} or more behind each"


def finding(rule: RuleRow, total: int | None) -> dict[str, str]:
    """The parts of a sentence that reads one rule out."""
    base_rate = rule.base_rate(total)
    against = "" if base_rate is None else f", against {percent(base_rate)} of all baskets"
    if rule.gain is not None and base_rate is not None:
        change = f"{abs(rule.gain):,.0f} baskets {'more' if rule.gain > 0 else 'fewer'}"
        against = f", where {percent(base_rate)} would be expected: {change}"
    return {
        "baskets": plural(rule.antecedent_count, "basket"),
        "antecedent": shortened(" + ".join(rule.antecedent), _WIDEST_SIDE),
        "consequent": shortened(" + ".join(rule.consequent), _WIDEST_SIDE),
        "confidence": percent(rule.confidence),
        "against": against,
    }


def conditions(settings: Mapping[str, Any]) -> list[str]:
    """How the rows were selected, step by step."""
    steps = (settings, *settings.get("filters", ()))
    said = [sentence for step in steps for sentence in _conditions(step)]
    if settings.get("top"):
        by = f" by {settings['top_by'].replace('_', ' ')}" if "top_by" in settings else ""
        said.append(f"Only the first {settings['top']:,}{by}")
    return list(dict.fromkeys(said))


def left_out(digest: Digest) -> str:
    shown = len(digest.first)
    if shown == digest.size:
        return ""
    return (
        f"This table holds the first {shown:,} of {digest.size:,} {digest.kind}, {digest.order}. "
        f"The other {digest.size - shown:,} are left out of it, so searching, sorting and "
        "filtering do not reach them. A CSV or Parquet export holds them all."
    )


def _counted(number: int, noun: str) -> tuple[str, str]:
    figure, _, noun = plural(number, noun).partition(" ")
    return figure, noun


def _conditions(step: Mapping[str, Any]) -> Iterator[str]:
    for name in dict.fromkeys([*_SETTINGS, *step]):
        if (value := step.get(name)) and value != _DEFAULTS.get(name) and name not in _SAID_APART:
            template = _SETTINGS.get(name, name.replace("_", " ").capitalize() + ": {}")
            yield template.format(_value(name, value))
    if step.get("alpha") and "correction" not in step:
        yield f"Significant at {step['alpha']} against simpler rules, allowing for the whole search"
    elif "correction" in step:
        correction = _CORRECTIONS.get(step["correction"], "no")
        yield f"Significant at {step['alpha']} by Fisher's test, with {correction} correction"


def _value(name: str, value: Any) -> object:
    if isinstance(value, list):
        return item_list(value)
    if name == "min_count":
        return int(float(value))
    if name in ("min_support", "min_confidence"):
        return f"{100 * float(Threshold.parse(name, value).given):.6g}%"
    return f"{value:g}" if isinstance(value, float) else value
