"""Stands in for the tasks' Python, and makes some first attempts go wrong after their work.

Usage: faulty_python.py MARKS -m basketry.worker PHASE JOB. Each fault leaves a file in MARKS.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

marks = Path(sys.argv[1])
*_, phase, task, attempt = os.environ["mapreduce_task_attempt_id"].split("_")  # noqa: SIM112
job = os.environ["mapreduce_job_name"].removeprefix("basketry: ")  # noqa: SIM112
place, is_first = (job, phase, int(task)), attempt == "0"

status = subprocess.run([sys.executable, *sys.argv[2:]]).returncode
failing = ("count items", "count items and mine splits", "write parts")
if job in failing and (phase, int(task)) == ("m", 0) and is_first:
    (marks / f"failed: {job}").touch()
    status = 3
elif place == ("mine chunks", "r", 0) and is_first:
    (marks / "killed").touch()
    os.kill(os.getppid(), signal.SIGKILL)  # the JVM of this task
elif place == ("deal baskets", "m", 0) and is_first:
    # A straggler, until Hadoop has started a second attempt and that has written the same.
    deadline = time.monotonic() + 240
    while not (marks / "twin").exists() and time.monotonic() < deadline:
        print("reporter:status:dawdling", file=sys.stderr, flush=True)
        (marks / "straggler").touch()
        time.sleep(0.1)
elif place == ("deal baskets", "m", 0):
    (marks / "twin").touch()
sys.exit(status)
