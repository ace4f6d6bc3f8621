"""The steps that shorten or check rules: pruning, testing and validating."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from basketry.analysis.measures import measurer
from basketry.analysis.pruning import redundant
from basketry.analysis.shortlist.columns import VERDICT_COLUMNS
from basketry.analysis.significance import SignificanceOptions, significant
from basketry.analysis.validation import VALIDATION_COLUMNS, validated
from basketry.model.errors import OptionError, needs_total, plural
from basketry.model.options import PATHS, SWITCH, TEXT, Kind, checked, declared, option
from basketry.model.transform import Needs
from basketry.pipeline.other_baskets import notes_on_conditions, read_other
from basketry.pipeline.run import Run
from basketry.results.filtering import with_step
from basketry.results.table import ResultTable
from basketry.transforms.split import NEEDS_OF_A_SPLIT, Holdout, checked_holdout

HOLDOUT = Kind("Number | date", checked_holdout, "SHARE|DATE")


@dataclass(frozen=True)
class ValidationOptions:
    validate: object = option(PATHS, "Count the rules again in these other baskets.")
    holdout: Holdout | None = option(
        HOLDOUT,
        "Find the rules in the earlier baskets, and validate them in the later ones: the latest "
        "share, such as 25%, or those from a date on.",
    )

    def check_together(self) -> None:
        if self.validate is not None and self.holdout:
            raise OptionError("Give `validate` or `holdout`, not both.")

    @property
    def needs(self) -> Needs:
        return NEEDS_OF_A_SPLIT if self.holdout else Needs()


@dataclass(frozen=True)
class CheckOptions(ValidationOptions):
    prune: bool = option(
        SWITCH, "Drop each rule that is no more confident than a simpler one.", default=False
    )
    significant: bool = option(
        SWITCH, "Keep only the rules that pass Fisher's test against independence.", default=False
    )
    by: str | None = option(
        TEXT._replace(metavar="COLUMN"), "Rank the rules by this column, in place of lift."
    )


def asks_for_checks(given: Mapping[str, Any]) -> bool:
    return any(name in given for name in declared(CheckOptions, SignificanceOptions))


def apply_checks(run: Run, found: ResultTable, others: object) -> ResultTable:
    checks, table = checked(CheckOptions, run.given), found
    if checks.prune:
        table = prune(table)
    if checks.significant or run.given.keys() & declared(SignificanceOptions):
        table = keep_significant(table, checked(SignificanceOptions, run.given))
    if len(table) < len(found):
        run.remarks.append(f"The checks kept {len(table):,} of {plural(len(found), 'rule')}.")
    if others is not None:
        table = validate(run, table, others)
    return table.first(by=checks.by)


def prune(table: ResultTable) -> ResultTable:
    rules = table.joined()
    return table.with_rows(rules.where(~redundant(rules)), with_step(table.origin, prune=True))


def keep_significant(table: ResultTable, test: SignificanceOptions) -> ResultTable:
    rules, alpha = table.joined(), float(test.alpha.given)
    if (p_values := measurer(rules, table.origin.total)("p_value")) is None:
        raise needs_total("The test")
    origin = with_step(table.origin, alpha=alpha, correction=test.correction or "none")
    return table.with_rows(rules.where(significant(p_values, alpha, test.correction)), origin)


def validate(run: Run, table: ResultTable, source: object) -> ResultTable:
    origin = table.origin
    baskets = read_other(run, origin, source)
    rules = validated(table.joined(), partial(run.recount, origin.items, baskets), baskets)
    if origin.has_gains:
        from basketry.analysis.shortlist.counts import BasketCounter
        from basketry.analysis.shortlist.scoring import Scorer
        from basketry.analysis.shortlist.verdict import with_verdicts

        counter = BasketCounter(
            run.job_on(origin.items, baskets, len(baskets)), origin.settings.get("within")
        )
        scorer = Scorer(counter, origin.settings.get("within"), bool(origin.settings.get("apart")))
        rules = with_verdicts(rules, scorer)
    origin = replace(origin, files=(*origin.files, *baskets.reading.files))
    origin = origin.with_notes(notes_on_conditions(baskets, source))
    table = table.with_rows(rules, origin.with_settings(validation_baskets=len(baskets)))
    is_reordered = table.sorted_by in VALIDATION_COLUMNS | VERDICT_COLUMNS
    return replace(table, sorted_by=None) if is_reordered else table
