import time

from basketry.cli.messages import summarise
from basketry.cli.options import Input, Running, Sort, Wanted
from basketry.cli.output import Output


def mine(
    given: Input, wanted: Wanted, output: Output, running: Running, sort: Sort = False
) -> None:
    """Find the frequent itemsets."""
    started = time.perf_counter()
    selection = wanted.selection()
    with running.open(in_memory=output.needs_memory(sort)) as run:
        baskets = given.read()
        output.check(baskets._reading.files, run)
        result, rows = output.write(run.itemsets(baskets, selection), sort, run.resources.progress)
    summarise(baskets, result, rows, time.perf_counter() - started, verbose=running.verbose)
