"""Reads what Streaming's client prints: the job's id, its progress, its counters, its failures."""

import re
from collections import deque

from basketry.engines.hadoop.command import complaint

NO_WORKER = 1
"""Python's own status where it cannot find or import the worker."""
FAILED = 70
OTHER_VERSION = 78
ERRORS_COUNTER = "Tasks that ended with an error"

_SHIP_IT = (
    "Install the same basketry on every node and name its Python as `task_python`, or ship one "
    "with `archives`."
)
_MORE_MEMORY = "Raise mapreduce.map.memory.mb and mapreduce.reduce.memory.mb in `define`."
_KNOWN_FAULTS = {
    r"Cannot run program": f"A task could not start Python. {_SHIP_IT}",
    rf"subprocess failed with code {NO_WORKER}\b": f"A task's Python lacks basketry. {_SHIP_IT}",
    rf"subprocess failed with code {OTHER_VERSION}\b": f"A task has another version. {_SHIP_IT}",
    rf"subprocess failed with code {FAILED}\b": "A task failed, and its log says why.",
    r"beyond (the '\w+'|physical|virtual) memory|OutOfMemoryError": (
        f"A task ran out of memory. {_MORE_MEMORY}"
    ),
    r"subprocess failed with code 137\b": f"A task was killed, likely for memory. {_MORE_MEMORY}",
}
_FROM_PYTHON = r"^\w*Error: (?!java)|No module named"
_FAULT = re.compile(r"\bERROR\b|Error\b|Exception\b|No module named|beyond .* memory|failed with")


class ClientLog:
    def __init__(self) -> None:
        self.job_id = ""
        self.url = ""
        self.percents = (0, 0)
        """How far the maps and the reduces have come."""
        self.counters: dict[str, int] = {}
        self._faults: deque[str] = deque(maxlen=50)
        self._last: deque[str] = deque(maxlen=20)

    def add(self, line: str) -> None:
        line = line.rstrip()
        self._last.append(line)
        if found := re.search(r"(?:Running job|tokens for job): (job_\w+)", line):
            self.job_id = found[1]
        elif found := re.search(r"url to track the job: (\S+)", line):
            self.url = found[1]
        elif found := re.search(r" map (\d+)% reduce (\d+)%", line):
            self.percents = (int(found[1]), int(found[2]))
        elif re.search(r"Counters: \d+$", line):  # the local runner prints each task's first
            self.counters = {}
        elif found := re.fullmatch(r"\t\t(.+?) ?=(\d+)", line):
            self.counters[found[1]] = int(found[2])
        elif _FAULT.search(line) and not line.startswith("\t"):
            self._faults.append(re.sub(r"^\S+ \S+ [A-Z]+ \S+ ", "", line))

    @property
    def is_on_a_cluster(self) -> bool:
        return bool(self.job_id) and not self.job_id.startswith("job_local")

    def cause(self) -> str:
        """Why the job failed: what that comes to where it is known, and Hadoop's own words."""
        faults = list(dict.fromkeys(self._faults))
        where = f" The tasks' logs are at {self.url}" if self.is_on_a_cluster and self.url else ""
        for pattern, meaning in _KNOWN_FAULTS.items():
            if matching := [fault for fault in faults if re.search(pattern, fault)]:
                # The local runner prints what tasks print.
                python = [fault for fault in faults if re.search(_FROM_PYTHON, fault)]
                words = complaint("\n".join([*python[-1:], matching[-1]]))
                return f"{meaning} Hadoop says: {words}.{where}"
        telling = [line for line in faults if not re.search("Streaming Command|not success", line)]
        return f"Hadoop says: {complaint(chr(10).join(telling[-3:] or self._last))}.{where}"
