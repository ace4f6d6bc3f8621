from pathlib import PurePath
from typing import Annotated

from basketry import api, charts
from basketry.cli.messages import say
from basketry.cli.output import Output
from basketry.cli.parser import argument, option
from basketry.core.errors import OptionError


def report(
    rules: Annotated[str, argument("RULES", "Rules or itemsets that were saved as Parquet.")],
    output: Annotated[str, option("Report", "PATH", "The page, such as report.html.", "-o")],
    by: Annotated[
        str | None,
        option("Report", "COLUMN", "Rank by this: lift for rules, count for itemsets."),
    ] = None,
    title: Annotated[str | None, option("Report", "TEXT", "The page's heading.")] = None,
) -> None:
    """Write one offline page with a summary, charts, and a table to search, sort and filter."""
    from basketry.writers.html import write_html

    destination = Output(output, "html")
    if output != "-" and ".htm" not in PurePath(output).name.lower():
        raise OptionError("A report is a web page. Give `output` a name that ends in .html.")
    charts.require()
    destination.check([rules])
    saved = api.load(rules).sort(by)
    with destination.open([rules]) as stream:
        write_html(saved._document(), stream, title)
    say(f"Wrote a report on {saved._headline()}.")
