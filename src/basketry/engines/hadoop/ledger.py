"""The driver's accounts of its jobs, kept from the notes of their tasks.

Hadoop can be set to lose a task and still report success. So no output is believed until the notes
show that every byte of the input was read, and every block that was written was read in its turn.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce

from basketry.engines.hadoop.records import Note
from basketry.engines.hadoop.sources import Stored
from basketry.model.errors import EngineError, InputError, error_named
from basketry.model.figures import RoundFigures
from basketry.model.scan_report import ScanReport


@dataclass
class _Account:
    input: Stored
    figures: RoundFigures
    has_reducer: bool
    notes: dict[tuple[str, int], Note] = field(default_factory=dict)
    is_settled: bool = False

    def of(self, phase: str) -> list[Note]:
        return [note for note in self.notes.values() if note.phase == phase]

    @property
    def blocks_written(self) -> int:
        return sum(note.blocks_written for note in self.of("reduce" if self.has_reducer else "map"))


class Ledger:
    def __init__(self) -> None:
        self._accounts: dict[int, _Account] = {}

    def open(self, input_: Stored, figures: RoundFigures, has_reducer: bool) -> int:
        """Gives the new job's number."""
        job = len(self._accounts) + 1
        self._accounts[job] = _Account(input_, figures, has_reducer)
        return job

    def settle(self, job: int, notes: Iterable[Note], blocks: int) -> None:
        """Checks a job by its output, which also has the notes of the jobs that made its input."""
        failed = []
        for note in notes:
            self._accounts[note.job].notes[note.phase, note.task] = note
            failed += [note] if note.error else []
        if failed:
            first = min(failed, key=lambda note: (note.job, note.phase, note.task))
            raise error_named(*first.error or ())
        self._settle(self._accounts[job])
        self._expect(self._accounts[job], blocks, self._accounts[job].blocks_written)

    def _settle(self, account: _Account) -> None:
        if account.is_settled:
            return
        given, maps = account.input, account.of("map")
        expected = given.uploaded_blocks
        if given.made_by is not None:
            self._settle(self._accounts[given.made_by])
            expected = self._accounts[given.made_by].blocks_written
        self._expect(account, sum(note.blocks_read for note in maps), expected)
        if account.has_reducer:
            read = sum(note.blocks_read for note in account.of("reduce"))
            self._expect(account, read, sum(note.blocks_written for note in maps))
        _check_text(given, maps)
        _add_figures(account)
        if given.baskets is not None:
            grouping = [] if given.made_by is None else self._accounts[given.made_by].of("map")
            scans = (ScanReport.from_json(note.scan) for note in (*maps, *grouping) if note.scan)
            report = reduce(ScanReport.add, scans, ScanReport())
            # A source that the driver has uploaded was scanned there.
            given.baskets.report = given.baskets.report if given.uploaded_blocks else report
        account.is_settled = True

    @staticmethod
    def _expect(account: _Account, read: int, written: int) -> None:
        if read != written:
            raise EngineError(
                f"Hadoop called the job {account.figures.name!r} a success, but {read:,} blocks "
                f"were read where {written:,} were written. Check that no setting lets tasks fail "
                "and that nothing else changes the `work_folder`, and run it again."
            )


def _check_text(given: Stored, maps: list[Note]) -> None:
    read: Counter[int | None] = Counter()
    for note in maps:
        read[note.file] += note.file_bytes
    for position, file in enumerate(given.text.files if given.text else ()):
        if read[position] != file.stored_size:
            raise InputError(
                f"Hadoop's tasks read {read[position]:,} bytes of {file.path}, which had "
                f"{file.stored_size:,}. It changed while in use, or a setting lets tasks fail. "
                "Read it again."
            )


def _add_figures(account: _Account) -> None:
    figures = account.figures
    if account.has_reducer:
        figures.shuffled_bytes += sum(note.bytes_written for note in account.of("map"))
    for note in account.of("reduce") if figures.groups else ():
        for key, seconds in (note.seconds or {}).items():
            figures.groups[int(key)].seconds += seconds
