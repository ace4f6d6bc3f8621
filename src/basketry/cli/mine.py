import time

from basketry.cli.messages import summarise
from basketry.cli.options import Input, Running, Wanted
from basketry.cli.result_output import ResultOutput


def mine(given: Input, wanted: Wanted, output: ResultOutput, running: Running) -> None:
    """Find the frequent itemsets."""
    started = time.perf_counter()
    selection = wanted.selection()
    with running.open(in_memory=output.needs_memory) as run:
        baskets = given.read()
        output.check_for(run, baskets._reading.files)
        result, rows = output.write(run.itemsets(baskets, selection), run.resources.progress)
    summarise(baskets, result, rows, time.perf_counter() - started, verbose=running.verbose)
