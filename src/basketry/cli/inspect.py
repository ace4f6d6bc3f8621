import json

from basketry import api
from basketry.cli.messages import with_flags
from basketry.cli.options import Input, Machine
from basketry.cli.output import Output


def inspect(given: Input, output: Output, machine: Machine) -> None:
    """Show how the input is understood, what is in it, and what some thresholds would give."""
    is_json = output.is_json()
    baskets = given.read()
    output.check(baskets._reading.files)
    found = api.inspect(baskets, **vars(machine))
    output.print(
        json.dumps(found.to_dict()) if is_json else with_flags(repr(found)), baskets._reading.files
    )
