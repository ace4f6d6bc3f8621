"""Instruments functions one by one, since atheris cannot hook the loader of an editable install."""

import inspect
import sys

import atheris


def instrument_modules(*prefixes: str) -> None:
    """Takes the functions and methods of the loaded modules whose names start so."""
    for name, module in list(sys.modules.items()):
        if name.startswith(prefixes):
            classes = [own for own in vars(module).values() if inspect.isclass(own)]
            for owner in (module, *classes):
                for member in vars(owner).values():
                    function = getattr(member, "__func__", member)
                    if inspect.isfunction(function) and function.__module__ == name:
                        atheris.instrument_func(function)
