"""The subcommands, in the order that `basketry --help` lists them."""

import argparse

import basketry
from basketry.cli.baskets import explain, generate, inspect
from basketry.cli.finding import best, count, mine, related, rules
from basketry.cli.offers import evaluate, recommend
from basketry.cli.parser import Command, parse
from basketry.cli.reporting import report

COMMANDS: dict[str, Command] = {
    command.run.__name__: command
    for command in (
        *(best, report, related, recommend, evaluate),
        *(rules, mine, count, inspect, explain, generate),
    )
}


def run(words: list[str]) -> None:
    if words and (command := COMMANDS.get(words[0])):
        command.run(parse(command, words[1:]))
        return
    overview = argparse.ArgumentParser(
        "basketry",
        description="Frequent itemsets and association rules: what is bought or seen together.",
        epilog="Try: basketry best orders.csv. Each command has its own --help.",
    )
    overview.add_argument("--version", action="version", version=f"basketry {basketry.__version__}")
    listed = overview.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        listed.add_parser(name, help=command.run.__doc__)
    overview.parse_args(words or ["--help"])
