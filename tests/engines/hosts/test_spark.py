"""A Spark standalone cluster, whose workers get basketry only as an archive."""

import sys
from pathlib import Path

import pytest

from tests.engines.spark.support import JAVA_OPTIONS, QUIET_ARGUMENTS
from tests.helpers import SHOP

pytestmark = [pytest.mark.cluster, pytest.mark.hosts]

BIN, MASTER = Path(sys.executable).parent, "spark://driver:7077"
# Spark's own waits for a silent host are minutes long.
IMPATIENT = {
    "spark.network.timeout": "10s",
    "spark.network.timeoutInterval": "1s",
    "spark.executor.heartbeatInterval": "1s",
    "spark.shuffle.io.maxRetries": "0",
    "spark.locality.wait": "0s",
}


def test_the_rows_are_the_same_though_a_worker_is_cut_off(daemon, drive):
    env = {"PYSPARK_PYTHON": sys.executable, "SPARK_DAEMON_JAVA_OPTS": JAVA_OPTIONS}
    deploy = "org.apache.spark.deploy"
    daemon("driver", "master", BIN / "spark-class", f"{deploy}.master.Master", env=env)
    for host in ("worker1", "worker2"):
        worker = [f"{deploy}.worker.Worker", MASTER, "--cores", 1, "--work-dir", "/tmp/work"]
        daemon(host, "worker", BIN / "spark-class", *worker, env=env)
    submit = [BIN / "spark-submit", "--master", MASTER, *QUIET_ARGUMENTS]
    submit += [f"--conf={name}={value}" for name, value in IMPATIENT.items()]
    submit += ["--archives", "basketry.tar.gz#basketry"]
    lines = drive(*submit, Path(__file__).with_name("on_spark.py"), SHOP, env=env)
    assert "cut" in lines
    assert "worker1" in lines
