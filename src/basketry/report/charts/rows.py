"""What charts are drawn from, and how it is put into words."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from basketry.model.errors import plural

Names = tuple[str, ...]
"""Items, spelled for people."""

_LONGEST_TIP = 200
# XML has no way to write these two, and a PNG is made from SVG.
_NOT_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}


@dataclass(frozen=True)
class RuleRow:
    antecedent: Names
    consequent: Names
    count: int
    antecedent_count: int
    consequent_count: int
    support: float | None
    confidence: float
    lift: float | None
    baseline: float | None = None
    gain: float | None = None
    """Only a short list has these two."""

    @property
    def items(self) -> Names:
        return self.antecedent + self.consequent

    def base_rate(self, total: int | None) -> float | None:
        """What the confidence is held against: the baseline, or else the consequent's support."""
        if self.baseline is not None:
            return self.baseline
        return self.consequent_count / total if total else None

    def label(self, width: int) -> str:
        """Each side is cut by itself, so that the consequent always shows."""
        before, after = ", ".join(self.antecedent), ", ".join(self.consequent)
        after = shortened(after, max(width // 2, width - cell_len(before)))
        return f"{shortened(before, width - cell_len(after))} → {after}"

    def describe(self) -> str:
        lift = "" if self.lift is None else f", lift {self.lift:,.2f}"
        gain = "" if self.gain is None else f", gain {self.gain:,.1f}"
        return (
            f"{self.label(_LONGEST_TIP)}: {plural(self.count, 'basket')}, "
            f"confidence {percent(self.confidence)}{lift}{gain}"
        )


@dataclass(frozen=True)
class ItemsetRow:
    itemset: Names
    count: int
    support: float | None

    def label(self, width: int) -> str:
        return shortened(", ".join(self.itemset), width)

    def describe(self) -> str:
        return f"{self.label(_LONGEST_TIP)}: {plural(self.count, 'basket')}"


def shortened(text: str, width: int) -> str:
    text = text.translate(_NOT_XML)
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"
