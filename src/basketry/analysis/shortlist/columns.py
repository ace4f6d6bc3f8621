"""The columns that only a short list has."""

from basketry.model.rows import ColumnFormat

SHORT_LIST_COLUMNS = {
    "baseline": ColumnFormat(
        "percent",
        "Otherwise",
        "How often the item on the right comes otherwise: the greatest confidence of any simpler "
        "rule, or its share of all baskets.",
    ),
    "gain": ColumnFormat(
        "baskets", "Baskets gained", "The baskets beyond those that the baseline accounts for."
    ),
    "gain_p_value": ColumnFormat(
        "probability",
        "p-value of the gain",
        "The chance of such a gain if one of the items on the left made no difference.",
        is_rising=True,
        is_minor=True,
    ),
}
VERDICT_COLUMNS = {
    "validation_gain": ColumnFormat("baskets", "Gain, checked", "The gain in the other baskets."),
    "verdict": ColumnFormat(
        "word",
        meaning="Whether the rule holds in the other baskets, fails there, or is unclear because "
        "they show too little.",
    ),
}
APART_GAIN = ColumnFormat(
    "baskets",
    "Baskets gained",
    "The baskets by which the pair falls short of the baseline, as a negative number.",
    is_rising=True,
)
BASELINE_WITHIN_SIZES = SHORT_LIST_COLUMNS["baseline"]._replace(
    meaning="How often the item on the right comes otherwise, in baskets of the same sizes."
)
