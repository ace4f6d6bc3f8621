import time

from basketry.cli.messages import summarise
from basketry.cli.options import Input, Running, Wanted
from basketry.cli.output import Output
from basketry.writers.census import check_census_format, write_census


def count(given: Input, wanted: Wanted, output: Output, running: Running) -> None:
    """Count the frequent itemsets of each length, without listing them."""
    started = time.perf_counter()
    selection, format_name = wanted.selection(), output.chosen().name
    check_census_format(format_name)
    with running.open(in_memory=False) as run:
        baskets = given.read()
        output.check(baskets._reading.files)
        census, result = run.count(baskets, selection)
    with output.open(baskets._reading.files) as stream:
        write_census(census, format_name, stream)
    seconds = time.perf_counter() - started
    summarise(baskets, result, sum(census.values()), seconds, verbose=running.verbose)
