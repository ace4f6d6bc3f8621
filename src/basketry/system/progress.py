"""A progress bar on standard error, which appears only once a job has lasted a second."""

import sys
import threading
import time
from typing import Self

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


class Progress:
    """Work only sets fields here. While the `with` lasts, a thread of its own draws them."""

    def __init__(self, wanted: bool | None = False) -> None:
        self._shown = bool(sys.stderr and sys.stderr.isatty()) if wanted is None else wanted
        self._stage: tuple[str, int | None] = ("Starting", None)
        self._done = 0
        self._finished = threading.Event()
        self._painter: threading.Thread | None = None

    def stage(self, label: str, total: int | None = None) -> None:
        self._stage, self._done = (label, total), 0

    def advance(self, amount: int) -> None:
        self._done += amount

    def __enter__(self) -> Self:
        if self._shown:
            self._painter = threading.Thread(target=self._paint, daemon=True)
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._finished.set()
        if self._painter:
            self._painter.join()

    def _paint(self) -> None:
        if self._finished.wait(_QUIET_SECONDS):
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[amount]}"),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            stage = self._stage
            task = bar.add_task(stage[0], total=stage[1], amount="")
            while not self._finished.wait(_REFRESH_SECONDS):
                if stage != self._stage:
                    stage = self._stage
                    bar.remove_task(task)
                    task = bar.add_task(stage[0], total=stage[1], amount="")
                amount = f"{self._done:,}" if self._done and stage[1] is None else ""
                bar.update(task, completed=min(self._done, 2**62), amount=amount, refresh=True)


class Deadline(Progress):
    """Ends a search from within, the first time that it reports after the time is up."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end = time.monotonic() + seconds

    def advance(self, amount: int) -> None:
        if time.monotonic() > self._end:
            raise TimeoutError
