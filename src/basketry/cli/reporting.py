"""The command that writes a report."""

from dataclasses import dataclass
from pathlib import PurePath

from basketry.api.front import inner_of
from basketry.api.functions import load
from basketry.cli.messages import say
from basketry.cli.parser import Given, command
from basketry.model.errors import OptionError
from basketry.model.options import TEXT, checked, option
from basketry.report import require_charts, write_html
from basketry.writers.output import PATH, Output


@dataclass(frozen=True)
class _ReportOptions:
    output: str | None = option(
        PATH, "The page to write, such as report.html.", short_flag="-o", required=True
    )
    by: str | None = option(
        TEXT._replace(metavar="COLUMN"),
        "Rank by this column. By default, gain for a short list, lift for other rules, "
        "and count for itemsets.",
    )
    title: str | None = option(TEXT, "The heading of the page.")


@command(("rules", "Rules or itemsets that were saved as Parquet."), Report=[_ReportOptions])
def report(given: Given) -> None:
    """Write one offline page with a summary, charts, and a table to search, sort and filter."""
    wanted, path = checked(_ReportOptions, given), given["rules"]
    if wanted.output is not None and ".htm" not in PurePath(wanted.output).name.lower():
        raise OptionError("A report is a web page. Give `output` a name that ends in .html.")
    require_charts()
    (output := Output(wanted.output, "html")).check([path])
    saved = inner_of(load(path).sort(wanted.by))
    with output.open([path]) as stream:
        write_html(saved.for_people(), stream, wanted.title)
    say(f"Wrote a report on {saved.headline()}.")
