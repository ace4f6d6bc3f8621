"""What a Hadoop task runs: `python -m basketry.worker map|reduce JOB`, from stdin to stdout.

To try a round in a shell, `describe` prints the JOB of a file's first round, and `show` makes a
task's output readable. docs/hadoop.md has examples.
"""

import argparse
import os
import sys
import threading
import time
import traceback
from pathlib import Path

from basketry.engines.hadoop.client_log import ERRORS_COUNTER, FAILED, OTHER_VERSION
from basketry.engines.hadoop.description import JobDescription, OtherVersionError
from basketry.engines.hadoop.task import StreamingTask
from basketry.model.errors import BasketryError
from basketry.system.console import end_when_the_reader_leaves, standard_output

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 5


def main() -> int:
    given = _parser().parse_args()
    end_when_the_reader_leaves()
    try:
        if given.command in ("map", "reduce"):
            return _run_task(given.command, given.job)
        from basketry.worker import trial

        if given.command == "describe":
            print(trial.first_round(given.file, given.min_count).to_json())
        else:
            trial.show(sys.stdin.buffer)
    except BasketryError as error:
        print(f"Error: {error}", file=sys.stderr)
        return OTHER_VERSION if isinstance(error, OtherVersionError) else FAILED
    except Exception:  # whose usual status would say that the worker is missing
        traceback.print_exc()
        return FAILED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m basketry.worker", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for phase in ("map", "reduce"):
        commands.add_parser(phase).add_argument("job", type=Path)
    describe = commands.add_parser("describe")
    describe.add_argument("file")
    describe.add_argument("--min-count", type=int, default=1)
    commands.add_parser("show")
    return parser


def _run_task(phase: str, job: Path) -> int:
    under_hadoop = "mapreduce_task_attempt_id" in os.environ
    if under_hadoop:
        threading.Thread(target=_show_life, daemon=True).start()
    description = JobDescription.load(job)
    with standard_output() as output:
        note = StreamingTask(description, phase, os.environ, sys.stdin.buffer, output).run()
    if note.error:
        print(f"Error: {note.error[1]!r}", file=sys.stderr)
    if not under_hadoop:
        return FAILED if note.error else 0
    counts = {
        "Blocks read": note.blocks_read,
        "Blocks written": note.blocks_written,
        ERRORS_COUNTER: int(bool(note.error)),
    }
    for name, number in counts.items():
        _report(f"counter:basketry,{name},{number}")
    return 0


def _show_life() -> None:
    """Hadoop kills a task that is silent for long, as a deep search may be."""
    started = time.monotonic()
    while True:
        _report(f"status:Working for {time.monotonic() - started:.0f} s")
        time.sleep(_SECONDS_BETWEEN_SIGNS_OF_LIFE)


def _report(text: str) -> None:
    os.write(sys.stderr.fileno(), f"reporter:{text}\n".encode())


if __name__ == "__main__":
    sys.exit(main())
