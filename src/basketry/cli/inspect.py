import json

from basketry import api
from basketry.cli.messages import with_flags
from basketry.cli.options import Input, Machine
from basketry.cli.output import Output
from basketry.core.errors import OptionError


def inspect(given: Input, output: Output, machine: Machine) -> None:
    """Show how the input is understood, what is in it, and what some thresholds would give."""
    format_name = output.chosen(piped="table").name
    if format_name not in ("table", "jsonl"):
        raise OptionError(
            f"inspect writes `format='table'` or `format='jsonl'`, not {format_name}."
        )
    baskets = given.read()
    output.check(baskets._reading.files)
    found = api.inspect(baskets, **vars(machine))
    text = json.dumps(found.to_dict()) if format_name == "jsonl" else with_flags(repr(found))
    with output.open(baskets._reading.files) as stream:
        stream.write(f"{text}\n".encode())
