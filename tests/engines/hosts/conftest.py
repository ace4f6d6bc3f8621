import os
import shutil
import subprocess
import sys

import pytest

from tests.engines.hosts.network import network
from tests.helpers import pack_basketry, skip_unless_required


@pytest.fixture
def hosts(tmp_path):
    """The driver has the documented archive, as /tmp/basketry.tar.gz."""
    if os.geteuid() or not all(map(shutil.which, ("ip", "unshare", "nsenter", "java"))):
        skip_unless_required("Several hosts need root, iproute2, util-linux and Java")
    with network() as made:
        shutil.copy(pack_basketry(tmp_path), made["driver"].path("/tmp"))
        lacking = made["worker1"].start(sys.executable, "-m", "basketry", stderr=subprocess.DEVNULL)
        assert lacking.wait()
        yield made


@pytest.fixture
def daemon(hosts, tmp_path):
    """Starts a program on a host. Its log is in the test's folder."""

    def start(host, name, *command, env=()):
        with (tmp_path / f"{host}-{name}.log").open("w") as log:
            return hosts[host].start(*command, env=env, stdout=log, stderr=log)

    return start


@pytest.fixture
def drive(hosts, tmp_path):
    """Runs a program on the driver, and cuts a worker off when that prints `cut`.

    The file /tmp/cut then tells it so, since spark-submit passes on no input.
    """

    def run(*command, env=()):
        with (log := tmp_path / "program.log").open("w") as errors:
            pipes = {"stdout": subprocess.PIPE, "stderr": errors}
            with hosts["driver"].start("timeout", 900, *command, env=env, **pipes) as program:
                lines = []
                for line in program.stdout:
                    lines.append(line.rstrip())
                    if line == "cut\n":
                        hosts.cut_off("worker2")
                        hosts["driver"].path("/tmp/cut").touch()
        assert not program.returncode, "\n".join(lines[-40:]) + log.read_text()[-3000:]
        return lines

    return run
