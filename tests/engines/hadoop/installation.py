"""The Hadoop that tools/hadoop/ installs, for tests and benchmarks."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]
HOME = ROOT / ".hadoop"
HADOOP = HOME / "bin" / "hadoop"


def missing_tools():
    return [tool for tool in ("java", "javac", "mvn", "cc") if not shutil.which(tool)]


def install():
    subprocess.run([ROOT / "tools" / "hadoop" / "install.sh"], check=True)


@contextmanager
def daemons(folder):
    """Runs HDFS and YARN, and gives their process and the environment that points at them."""
    log = Path(folder, "daemons.log")
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [HADOOP, "cluster", folder],
            cwd=folder,
            env=os.environ | {"HADOOP_CONF_DIR": ""},
            stdin=subprocess.PIPE,  # they end when it closes, however this process ends
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        settings = process.stdout.readline().strip()
        assert settings, f"The daemons did not start:\n{log.read_text()[-3000:]}"
        yield process, {"HADOOP_HOME": str(HOME), "HADOOP_CONF_DIR": settings}


def fs(*arguments):
    done = subprocess.run([HADOOP, "fs", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
