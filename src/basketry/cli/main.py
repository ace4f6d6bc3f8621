"""The `basketry` command: its subcommands, and how it ends."""

import argparse
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import basketry
from basketry.cli.baskets import explain, generate, inspect
from basketry.cli.finding import best, count, mine, related, rules
from basketry.cli.messages import say
from basketry.cli.offers import evaluate, recommend
from basketry.cli.parser import Command, parse
from basketry.cli.reporting import report
from basketry.model.errors import BasketryError, OptionError, OutputError

_KILLED_BY = 128

COMMANDS: dict[str, Command] = {
    command.run.__name__: command
    for command in (
        *(best, report, related, recommend, evaluate),
        *(rules, mine, count, inspect, explain, generate),
    )
}


class _Stopped(BaseException):
    """A signal has come. Its number is the argument."""


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    status = 0
    try:
        _run(sys.argv[1:])
    except SystemExit as exit_:
        status = int(exit_.code or 0)
    except _Stopped as stopped:
        status = _KILLED_BY + stopped.args[0]
    except BasketryError as error:
        # A reader that has all it wants, as `head` does, closes the pipe. That is no failure.
        if not (isinstance(error, OutputError) and isinstance(error.__cause__, BrokenPipeError)):
            say(f"Error: {error}")
            status = 2 if isinstance(error, OptionError) else 1
    except (MemoryError, ImportError) as error:
        # Libraries are loaded when first used, and the loader has its own words for no memory.
        if isinstance(error, ImportError) and "failed to map segment" not in str(error):
            raise
        say("Error: Out of memory. Raise the threshold, or set a lower `memory`.")
        status = 1
    _end(status)


def _run(words: list[str]) -> None:
    if words and (command := COMMANDS.get(words[0])):
        command.run(parse(command, words[1:]))
        return
    overview = argparse.ArgumentParser(
        "basketry",
        description="Frequent itemsets and association rules: what is bought or seen together.",
    )
    overview.add_argument("--version", action="version", version=f"basketry {basketry.__version__}")
    listed = overview.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        listed.add_parser(name, help=command.run.__doc__)
    overview.parse_args(words or ["--help"])


def _stop(number: int, _frame: object) -> None:
    raise _Stopped(number)


def _end(status: int) -> NoReturn:
    """Files are closed or removed by now, so threads that are still busy need not be waited for."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError, _Stopped):
            stream.flush()
    os._exit(status)
