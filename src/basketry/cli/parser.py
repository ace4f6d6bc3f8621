"""Turns the signatures of the commands into an argparse parser. A parameter's name is its flag."""

import argparse
import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

Command = Callable[..., None]


class Option(NamedTuple):
    """The note in a parameter's `Annotated`. Without a panel, it is a positional argument."""

    panel: str | None
    metavar: str | None
    text: str
    aliases: tuple[str, ...] = ()


def option(panel: str, metavar: str | None, text: str, *aliases: str) -> Option:
    return Option(panel, metavar, text, aliases)


def argument(metavar: str, text: str) -> Option:
    return Option(None, metavar, text)


def parser_of(command: Command) -> argparse.ArgumentParser:
    parameters = list(_parameters(command))
    notes: list[Option] = [get_args(parameter.annotation)[1] for parameter in parameters]
    positional = "".join(f" {note.metavar}" for note in notes if note.panel is None)
    parser = argparse.ArgumentParser(
        f"basketry {command.__name__}",
        f"%(prog)s{positional} [options]",
        command.__doc__,
        allow_abbrev=False,
    )
    titles = dict.fromkeys(note.panel for note in notes if note.panel)
    panels = {title: parser.add_argument_group(title) for title in titles}
    for parameter, note in zip(parameters, notes, strict=True):
        settings = _settings(parameter, note)
        if note.panel is None:
            parser.add_argument(parameter.name, **settings)
        else:
            flag = "--" + parameter.name.replace("_", "-")
            panels[note.panel].add_argument(flag, *note.aliases, **settings)
    return parser


def parse(command: Command, words: list[str]) -> dict[str, Any]:
    """Rewrites the words that argparse would take for flags, or drop."""
    parser = parser_of(command)
    takes_value = {flag: a.nargs != 0 for a in parser._actions for flag in a.option_strings}
    joined: list[str] = []
    for at, word in enumerate(words):
        is_value = bool(joined) and takes_value.get(joined[-1]) and word not in takes_value
        if word == "--" and not is_value:  # the rest are paths
            joined += [re.sub(r"^-(?=.)", "./-", path) for path in words[at + 1 :]]
            break
        joined.append(f"{joined.pop()}={word}" if is_value and word.startswith("-") else word)
    # A value of two dashes survives with a space after it, which an item's name loses again.
    return vars(parser.parse_intermixed_args([re.sub(r"^--.*=--$", r"\g<0> ", w) for w in joined]))


def call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    """A parameter that is a dataclass stands for its fields."""
    return function(
        **{
            name: call(p.annotation, values) if _is_group(p) else values[name]
            for name, p in inspect.signature(function).parameters.items()
        }
    )


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _parameters(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        yield from _parameters(parameter.annotation) if _is_group(parameter) else [parameter]


def _settings(parameter: inspect.Parameter, note: Option) -> dict[str, Any]:
    kind = get_args(parameter.annotation)[0]
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    settings: dict[str, Any] = {"help": note.text.replace("%", "%%")}
    if parameter.default is not parameter.empty:
        settings["default"] = parameter.default
    elif note.panel:
        settings["required"] = True
    if kind is bool:
        has_no = parameter.default is None
        return settings | {"action": argparse.BooleanOptionalAction if has_no else "store_true"}
    settings["metavar"] = note.metavar
    if get_origin(kind) is list:
        return settings | ({"action": "append"} if note.panel else {"nargs": "+"})
    return settings | {"type": kind}
