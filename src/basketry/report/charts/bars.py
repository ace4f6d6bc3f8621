"""The most frequent itemsets, as bars."""

from collections.abc import Sequence

import altair as alt

from basketry.report.charts import style
from basketry.report.charts.rows import ItemsetRow, percent

MOST_BARS = 15
_WIDEST_LABEL = 50


def bars(itemsets: Sequence[ItemsetRow], title: str, caption: str) -> style.Chart:
    base = style.marks(
        {
            "place": place,
            "label": row.label(_WIDEST_LABEL),
            "count": row.count,
            "figure": f"{row.count:,}" + (f" ({percent(row.support)})" if row.support else ""),
            "tip": row.describe(),
        }
        for place, row in enumerate(itemsets)
    )
    rows = base.encode(
        x=alt.X("count:Q", title="Baskets", axis=alt.Axis(tickCount=5, tickMinStep=1)),
        y=style.row_position(),
    )
    layers = [
        style.row_labels(base, "label", -10),
        rows.mark_bar(color=style.BLUE, height=16).encode(description="tip:N"),
        rows.mark_text(align="left", dx=6, color=style.MUTED, aria=False).encode(text="figure:N"),
    ]
    return style.finished(layers, title, [caption], 560, style.ROW_HEIGHT * len(itemsets))
