"""The jobs that find itemsets and rules. Each takes its run, its source and its typed options."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from basketry.analysis.rule_options import RuleOptions, SideOptions
from basketry.analysis.shortlist.options import RelatedOptions, ShortListOptions
from basketry.analysis.significance import SignificanceOptions
from basketry.baskets.source import BasketSource
from basketry.baskets.split import NEEDS_OF_A_SPLIT, Holdout
from basketry.model.errors import OptionError, plural
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.needs import Needs
from basketry.model.notes import Note
from basketry.model.options import PATHS, TEXT, declared, option, settings_of
from basketry.model.rows import LengthCounts
from basketry.pipeline.checks import CheckOptions, ValidationOptions, apply_checks
from basketry.pipeline.groups import for_each_group
from basketry.pipeline.itemset_steps import count_itemsets, find_itemsets
from basketry.pipeline.other_baskets import read_other
from basketry.pipeline.reading import needs_of_entries
from basketry.pipeline.run import Run
from basketry.pipeline.validation import validate
from basketry.results.filtering import filtered
from basketry.results.origin import Origin
from basketry.results.table import ResultTable
from basketry.sources.opening import is_workbook


@dataclass(frozen=True)
class RecountOptions:
    baskets: object = option(
        PATHS,
        "The baskets that were mined, which rules from closed, maximal or selected itemsets need.",
    )


@dataclass(frozen=True)
class GroupOptions:
    per: str | None = option(
        TEXT._replace(metavar="COLUMN"),
        "Find a result for each value of this column, such as the store, or of weekday, month, "
        "quarter or hour. A column of the result names each row's group.",
    )

    @property
    def needs(self) -> Needs:
        return Needs(per=self.per)


_WHOLE = GroupOptions()
_GIVE_RULES = ("itemsets", "rules")


def mine(run: Run, source: object, wanted: ItemsetOptions, groups: GroupOptions) -> ResultTable:
    baskets = run.read(source, groups.needs)
    if groups.per:
        job = partial(mine, wanted=wanted, groups=_WHOLE)
        return _in_groups(run, baskets, job, {"containing": wanted.containing})
    run.check_output()
    return run.handed_over(find_itemsets(run, baskets, wanted))


def count(run: Run, source: object, wanted: ItemsetOptions) -> tuple[LengthCounts, Origin]:
    baskets = run.read(source)
    run.check_output()
    return count_itemsets(run, baskets, wanted)


def rules(
    run: Run,
    source: object,
    wanted: ItemsetOptions,
    wanted_rules: RuleOptions,
    recount: RecountOptions,
    checks: CheckOptions,
    test: SignificanceOptions,
    groups: GroupOptions,
) -> ResultTable:
    from basketry.pipeline.rule_steps import find_rules

    needs = needs_of_entries(wanted_rules).joined(checks.needs).joined(groups.needs)
    given = run.read_or_load(source, needs)
    if isinstance(given, ResultTable) and (noun := given.origin.kind.noun) not in _GIVE_RULES:
        raise OptionError(f"Rules come from baskets, itemsets or rules, and not from {noun}.")
    if groups.per or (isinstance(given, ResultTable) and given.origin.groups):
        if recount.baskets is not None:
            raise OptionError(
                "`baskets` does not go with groups. Find the rules in the baskets, with `per`."
            )
        job = partial(
            rules,
            wanted=wanted,
            wanted_rules=wanted_rules,
            recount=recount,
            test=test,
            checks=replace(checks, validate=None),
            groups=_WHOLE,
        )
        named = {"containing": wanted.containing, **wanted_rules.names}
        return _in_groups(run, given, job, named, checks.validate)
    recounted, others = (
        read_other(run, given.origin, other)
        if isinstance(given, ResultTable) and other is not None
        else _read_other(run, source, other, Needs())
        for other in (recount.baskets, checks.validate)
    )
    if isinstance(given, ResultTable):
        given = _without_reading(run, given)
    run.check_output()
    if checks.holdout:
        if isinstance(given, ResultTable):
            raise OptionError("`holdout` splits baskets, and the source is a result.")
        given, others = held_out(run, given, checks.holdout)

    if not run.named.isdisjoint(declared(SignificanceOptions)):
        checks = replace(checks, significant=True)
    is_checked = others is not None or checks.has_steps
    if isinstance(given, ResultTable) and given.origin.kind.noun == "rules":
        table = _selected_rules(run, given, wanted, wanted_rules)
    else:
        limits = run.result_limits(needs_all_rows=is_checked)
        made = replace(wanted, top=None) if is_checked else wanted
        table = find_rules(run, given, made, wanted_rules, recounted, limits)
    if table.store is not getattr(source, "store", None):
        run.temporary(table)
    if is_checked:
        table = apply_checks(run, table.stored(), checks, test, others, wanted.top)
    elif wanted.top:
        table = table.ranked(wanted.top)
    return run.handed_over(table)


def best(
    run: Run,
    source: object,
    wanted: ShortListOptions,
    sides: SideOptions,
    checks: ValidationOptions,
    groups: GroupOptions,
) -> ResultTable:
    from basketry.pipeline.best_steps import find_best, needs_of_short_list

    wanted.check_sides(sides)
    needs = needs_of_short_list(wanted).joined(needs_of_entries(sides))
    if groups.per:
        return _with_sides_in_groups(
            run, source, needs.joined(groups.needs), best, wanted, sides, checks
        )
    baskets, others = _with_others(run, source, needs, checks)
    table = find_best(run, baskets, wanted, sides)
    return table if others is None else validate(run, table, others)


def related(
    run: Run,
    source: object,
    wanted: RelatedOptions,
    sides: SideOptions,
    checks: ValidationOptions,
    groups: GroupOptions,
) -> ResultTable:
    from basketry.pipeline.related_steps import find_related, needs_of_companions

    wanted.check_sides(sides)
    needs = needs_of_companions(wanted).joined(needs_of_entries(sides))
    if groups.per:
        return _with_sides_in_groups(
            run, source, needs.joined(groups.needs), related, wanted, sides, checks
        )
    baskets, others = _with_others(run, source, needs, checks)
    table = find_related(run, baskets, wanted, sides)
    return table if others is None else validate(run, run.temporary(table), others)


def split(run: Run, source: object, wanted: ValidationOptions) -> tuple[BasketSource, BasketSource]:
    if not wanted.holdout:
        raise OptionError("A split needs a `holdout`: a share such as 25%, or a date.")
    baskets = run.read(source, NEEDS_OF_A_SPLIT)  # first, since it says which engine holds them
    return run.placer.split(baskets, wanted.holdout)


def held_out(
    run: Run, baskets: BasketSource, holdout: Holdout, purpose: str = "validate"
) -> tuple[BasketSource, BasketSource]:
    run.resources.progress.stage("Read")
    earlier, later = run.placer.split(baskets, holdout)
    held = f"Held out {later.size:,} of {plural(len(baskets), 'basket')}"
    run.remarks.append(f"{held}, {later.chosen_by} to {purpose} the rules.")
    return earlier, later


def _in_groups(
    run: Run,
    source: BasketSource | ResultTable,
    job: Callable[..., ResultTable],
    named: Mapping[str, object],
    others: object = None,
) -> ResultTable:
    """Runs a job on the baskets or the result of each group, and validates its rules in
    `others`."""
    if isinstance(source, BasketSource):
        table = for_each_group(run, source, job, named)
    elif "per" in run.named:
        raise OptionError("`per` divides baskets, and the source is a result.")
    else:
        source.origin.labels_by_option(named)
        run.check_output()

        def on_group(_: str, own: ResultTable) -> ResultTable:
            with Run.within(run.named, **vars(run.machine)) as local:
                return job(local, own)

        table = source.by_group(on_group)
    return run.handed_over(table if others is None else validate(run, table, others))


def _with_sides_in_groups(
    run: Run,
    source: object,
    needs: Needs,
    job: Callable[..., ResultTable],
    wanted: ShortListOptions | RelatedOptions,
    sides: SideOptions,
    checks: ValidationOptions,
) -> ResultTable:
    own = partial(
        job, wanted=wanted, sides=sides, checks=replace(checks, validate=None), groups=_WHOLE
    )
    baskets, named = run.read(source, needs.joined(checks.needs)), {"containing": wanted.containing}
    return _in_groups(run, baskets, own, named | sides.names, checks.validate)


def _with_others(
    run: Run, source: object, needs: Needs, checks: ValidationOptions
) -> tuple[BasketSource, BasketSource | None]:
    """Reads the baskets to find rules in, and those to validate them in, if any are asked for."""
    baskets = run.read(source, needs.joined(checks.needs))
    others = _read_other(run, source, checks.validate, Needs(customer=True, stratum=needs.stratum))
    run.check_output()
    return held_out(run, baskets, checks.holdout) if checks.holdout else (baskets, others)


def _selected_rules(
    run: Run, found: ResultTable, wanted: ItemsetOptions, wanted_rules: RuleOptions
) -> ResultTable:
    """Only the options that were given apply, so that no default drops a rule."""
    if name := next((name for name in ("target", "baskets") if name in run.named), None):
        raise OptionError(f"`{name}` is for making rules, and the source holds rules already.")
    values = settings_of(wanted) | settings_of(wanted_rules)
    given = {name: values[name] for name in values.keys() & run.named - {"top", "measures"}}
    table = filtered(found, {"max_consequent": None} | given) if given else found
    measures = dict.fromkeys([*table.origin.settings.get("measures", ()), *wanted_rules.measures])
    origin = table.origin.with_settings(measures=list(measures)) if measures else table.origin
    return replace(table, origin=replace(origin, machine=run.machine))


def _read_other(run: Run, source: object, other: object, needs: Needs) -> BasketSource | None:
    """Reads with the source's options, but without `sheet` where only the source is a workbook."""
    if other is None:
        return None
    options = dict(source.reading.given) if isinstance(source, BasketSource) else {}
    options |= (
        {"sheet": None} if not is_workbook(other) and (options or is_workbook(source)) else {}
    )
    return run.read(other, needs, **options)


def _without_reading(run: Run, found: ResultTable) -> ResultTable:
    """Options for reading can only be meant for other baskets than a result's own."""
    if not run.read_options:
        return found
    cause = f"The source holds {found.origin.kind.noun}, so options for reading, such as `exclude`,"
    if not run.sources:
        raise OptionError(f"{cause} can have no effect. Give them with the baskets.")
    note = Note("options_for_others", f"{cause} apply only to `baskets` and `validate`.")
    return replace(found, origin=found.origin.with_notes([note]))
