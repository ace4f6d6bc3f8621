"""The `basketry` command: its subcommands, and how it ends."""

import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

import basketry
from basketry.cli.count import count
from basketry.cli.explain import explain
from basketry.cli.generate import generate
from basketry.cli.inspect import inspect
from basketry.cli.messages import say
from basketry.cli.mine import mine
from basketry.cli.options import with_groups
from basketry.cli.output import ReaderLeft
from basketry.cli.recommend import recommend
from basketry.cli.report import report
from basketry.cli.rules import rules
from basketry.core.errors import BasketryError, OptionError

_KILLED_BY = 128

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class _Stopped(BaseException):
    """A signal. Unlike KeyboardInterrupt, typer lets it pass."""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"basketry {basketry.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Frequent itemsets and association rules: what is bought, clicked or seen together."""


for _command in (rules, mine, count, inspect, recommend, explain, report, generate):
    app.command()(with_groups(_command))


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    status = 0
    try:
        app(prog_name="basketry")
    except SystemExit as exit_:
        status = int(exit_.code or 0)
    except _Stopped as stopped:
        status = _KILLED_BY + stopped.args[0]
    except ReaderLeft:
        pass
    except BasketryError as error:
        say(f"Error: {error}")
        status = 2 if isinstance(error, OptionError) else 1
    except MemoryError:
        say("Error: Out of memory. Raise the threshold, or set a lower `memory`.")
        status = 1
    _end(status)


def _stop(number: int, _frame: object) -> None:
    raise _Stopped(number)


def _end(status: int) -> NoReturn:
    """Files are closed or removed by now, so threads that are still busy need not be waited for."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError, _Stopped):
            stream.flush()
    os._exit(status)
