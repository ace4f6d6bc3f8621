import time
from dataclasses import dataclass
from typing import Annotated, Any

from basketry import api
from basketry.analysis.measures import ON_REQUEST, requested
from basketry.cli.messages import describe_input, say, summarise
from basketry.cli.options import Input, Running, Wanted
from basketry.cli.parser import option
from basketry.cli.result_output import ResultOutput
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError, OptionError, SavedResultError, plural
from basketry.core.settings import RuleSelection
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules
from basketry.results.stream import Stream


@dataclass
class WantedRules:
    min_confidence: Annotated[
        str, option("Rules", "SHARE", "The least confidence: 0.3 or 30%. By default 0.")
    ] = "0"
    min_lift: Annotated[str | None, option("Rules", "RATIO", "The least lift.")] = None
    max_consequent: Annotated[
        int,
        option("Rules", "N", "The most items in a consequent: 1 by default; 0 allows any number."),
    ] = 1
    antecedent: Annotated[
        list[str] | None, option("Rules", "ITEM", "Must be on the left. May be repeated.")
    ] = None
    consequent: Annotated[
        list[str] | None, option("Rules", "ITEM", "Must be on the right. May be repeated.")
    ] = None
    measures: Annotated[
        list[str] | None,
        option("Rules", "NAME", f"Add a column: all, {', '.join(ON_REQUEST)}."),
    ] = None
    baskets: Annotated[
        list[str] | None,
        option("Rules", "PATH", "Where to recount, for saved itemsets that lack their subsets."),
    ] = None

    def selection(self) -> RuleSelection:
        return RuleSelection.of(
            min_confidence=self.min_confidence,
            min_lift=self.min_lift,
            max_consequent=self.max_consequent or None,
            antecedent=self.antecedent,
            consequent=self.consequent,
            measures=requested(
                name.strip() for names in self.measures or () for name in names.split(",")
            ),
        )


@dataclass
class Checks:
    prune: Annotated[bool, option("Checks", None, "Drop the rules that a simpler one matches.")] = (
        False
    )
    significant: Annotated[bool, option("Checks", None, "Keep those that pass Fisher's test.")] = (
        False
    )
    alpha: Annotated[
        str | None, option("Checks", "SHARE", "Tests at this level: 0.05 by default.")
    ] = None
    correction: Annotated[
        str | None,
        option("Checks", "NAME", "Tests with bh (the default), holm, bonferroni or none."),
    ] = None
    validate: Annotated[
        list[str] | None,
        option("Checks", "PATH", "Recount the rules in these other baskets. May be repeated."),
    ] = None
    by: Annotated[str | None, option("Output", "COLUMN", "Rank by this: lift by default.")] = None

    @property
    def tests(self) -> bool:
        return self.significant or (self.alpha, self.correction) != (None, None)

    @property
    def need_all_rules(self) -> bool:
        return bool(self.prune or self.tests or self.validate or self.by)

    def apply(self, found: Rules, others: Baskets | None) -> Rules:
        if self.prune:
            found = found.prune()
        if self.tests:
            given: dict[str, Any] = {"alpha": self.alpha, "correction": self.correction}
            options = {name: value for name, value in given.items() if value is not None}
            if self.correction == "none":
                options["correction"] = None
            found = found.significant(**options)
        return (found if others is None else found.validate(others)).sort(self.by)


def rules(
    given: Input,
    wanted: Wanted,
    wanted_rules: WantedRules,
    checks: Checks,
    output: ResultOutput,
    running: Running,
) -> None:
    """Find association rules, in baskets or in itemsets that were saved as Parquet."""
    started = time.perf_counter()
    selection, rule_selection = wanted.selection(), wanted_rules.selection()
    with running.open(in_memory=checks.need_all_rules or output.needs_memory) as run:
        source = _baskets_or_itemsets(given)
        baskets = source if isinstance(source, Baskets) else None
        recounted, others = (
            given.read_other(paths) if paths else None
            for paths in (wanted_rules.baskets, checks.validate)
        )
        if baskets is None and given != Input(given.source):
            cause = f"{given.source[0]} holds itemsets, so options for reading, such as `exclude`,"
            if recounted is others is None:
                raise OptionError(f"{cause} can have no effect. Give them with the baskets.")
            say(f"Note: {cause} apply only to the files of `baskets` and `validate`.")
        read = (found for found in (baskets, recounted, others) if found is not None)
        output.check_for(
            run, [*given.source, *(file for found in read for file in found._reading.files)]
        )
        stream = run.rules(source, selection, rule_selection, recounted)
        if checks.need_all_rules:
            with stream.gathered() as found:
                checked = checks.apply(found, others)
            if len(checked) < len(found):
                say(f"The checks kept {len(checked):,} of {plural(len(found), 'rule')}.")
            stream = Stream.of(checked)
        if selection.top:
            stream = Stream.of(stream.first(selection.top)[0])
        result, rows = output.write(stream, run.resources.progress)
    if others is not None:
        describe_input(others, others.notes)
    summarise(baskets, result, rows, time.perf_counter() - started, verbose=running.verbose)


def _baskets_or_itemsets(given: Input) -> Baskets | Itemsets:
    try:
        return given.read()
    except SavedResultError:
        if len(given.source) > 1:
            raise
    saved = api.load(given.source[0])
    if not isinstance(saved, Itemsets):
        raise InputError(f"{given.source[0]} holds rules already. Give baskets or saved itemsets.")
    return saved
