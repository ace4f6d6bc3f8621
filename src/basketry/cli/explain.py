import json
import math
from typing import Annotated

from basketry import api
from basketry.cli.messages import describe_input
from basketry.cli.options import Input, Machine
from basketry.cli.output import Output
from basketry.cli.parser import option


def explain(
    given: Input,
    antecedent: Annotated[list[str], option("Rule", "ITEM", "On its left. May be repeated.")],
    consequent: Annotated[list[str], option("Rule", "ITEM", "On its right. May be repeated.")],
    output: Output,
    machine: Machine,
    examples: Annotated[int, option("Rule", "N", "How many baskets to show: 5 by default.")] = 5,
) -> None:
    """Show the counts and measures of any rule in some baskets, and a few of those baskets."""
    is_json = output.is_json()
    baskets = given.read()
    output.check(baskets._reading.files)
    found = api.explain(
        baskets, antecedent=antecedent, consequent=consequent, examples=examples, **vars(machine)
    )
    finite = {name: None if value == math.inf else value for name, value in found.to_dict().items()}
    output.print(json.dumps(finite) if is_json else repr(found), baskets._reading.files)
    describe_input(baskets, baskets.notes)
