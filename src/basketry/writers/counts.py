"""What `count` found. Its numbers can be beyond 64 bits, so they never pass through Arrow."""

from collections.abc import Mapping
from decimal import Decimal
from typing import BinaryIO

_HEADERS_AND_ROWS = {
    "csv": ("length,itemsets\n", "{},{}\n"),
    "tsv": ("length\titemsets\n", "{}\t{}\n"),
    "jsonl": ("", '{{"length": {}, "itemsets": {}}}\n'),
    "fimi": ("", "{} {}\n"),
}


def write_counts(by_length: Mapping[int, int], format_name: str, stream: BinaryIO) -> None:
    # Python refuses to print an int of over 4,300 digits, but not a Decimal.
    rows: list[tuple[object, object]] = [(length, Decimal(n)) for length, n in by_length.items()]
    if format_name == "table":
        total = f"{Decimal(sum(by_length.values())):,}"
        width = max(len(total), len("itemsets"))
        header, row = "", f"{{:>6}}  {{:>{width}}}\n"
        rows = [
            ("length", "itemsets"),
            ("-" * 6, "-" * width),
            *((k, f"{n:,}") for k, n in rows),
            ("all", total),
        ]
    else:
        header, row = _HEADERS_AND_ROWS[format_name]
    stream.write((header + "".join(row.format(*cells) for cells in rows)).encode())
