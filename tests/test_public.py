"""public.txt lists what programs may rely on. Lines are added to it, and never taken away."""

import dataclasses
import inspect
from pathlib import Path

import basketry as bk
from basketry.cli.commands import COMMANDS
from basketry.cli.parser import parser_of
from basketry.compat import mlxtend, spark
from tests.helpers import SHOP


def described(name, thing):
    yield name
    if inspect.isroutine(thing):
        parameters = inspect.signature(thing).parameters.values()
        for place, given in enumerate(p for p in parameters if p.name != "self"):
            default = "" if given.default is given.empty else f"={given.default!r}"
            position = "" if given.kind is given.KEYWORD_ONLY else f"{place}: "
            yield f"{name}({position}{given.name}{default})"


def members(name, kind):
    own = (base for base in kind.__mro__ if base.__module__.startswith("basketry"))
    names = {member for base in own for member in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    for member in names:
        if member[0] != "_":
            yield from described(f"{name}.{member}", getattr(kind, member, None))


def returned_objects():
    """Users hold these, but never import their classes."""
    rules = bk.rules(SHOP, min_count=50, partitions=2)
    figures = rules.figures
    yield from (next(iter(rules)), next(iter(bk.mine(SHOP))), *rules.recommend("Gin", top=1))
    yield from (bk.inspect(SHOP), bk.explain(SHOP, antecedent="Gin", consequent="Limes"))
    yield from (rules.plot(), rules.recommend_all([["Gin"]]), rules.evaluate([["Gin", "Limes"]]))
    yield from (figures, figures.rounds[0], figures.rounds[-1].groups[0])


def surface():
    for module in (bk, mlxtend, spark):
        for name in module.__all__:
            thing, full_name = getattr(module, name), f"{module.__name__}.{name}"
            yield from described(full_name, thing)
            if inspect.isclass(thing):
                yield from members(full_name, thing)
    for kind in map(type, returned_objects()):
        yield from members(kind.__name__, kind)
    for name, command in COMMANDS.items():
        for action in parser_of(command)._actions:
            yield from (f"$ {name} {flag}" for flag in action.option_strings or [action.dest])


def test_nothing_public_disappears_or_appears_unnoticed():
    promised = set(Path(__file__).with_name("public.txt").read_text().splitlines())
    offered = set(surface())
    assert sorted(promised - offered) == [], "programs rely on these"
    assert sorted(offered - promised) == [], "add these to public.txt, if they are to stay for good"
