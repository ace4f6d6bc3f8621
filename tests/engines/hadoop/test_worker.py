"""The worker as a program in a shell, and what needs no Hadoop at all."""

import io
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

import basketry as bk
from basketry.engines.hadoop.description import JobDescription
from basketry.engines.hadoop.records import RecordWriter, pack, read_blocks, unpack
from basketry.engines.hadoop.task import StreamingTask
from basketry.worker.trial import first_round
from tests.helpers import SHOP, run

WORKER = f"{shlex.quote(sys.executable)} -m basketry.worker"


def shell(script, folder):
    command = ["bash", "-eo", "pipefail", "-c", script.replace("worker", WORKER)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_a_round_in_a_pipe(file, tmp_path):
    file("tea milk\ntea bread jam\nmilk tea\n", "baskets.txt")
    done = shell(
        "worker describe baskets.txt --min-count 2 > job.json\n"
        "cat baskets.txt | worker map job.json | sort | worker reduce job.json | worker show",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    names, counts, *_ = json.loads(done.stdout)["arrays"]
    assert dict(zip(names, counts, strict=True)) == {"tea": 3, "milk": 2}


def test_another_version_has_its_own_status(file, tmp_path):
    file('{"basketry": "0.0.0", "round": null}', "job.json")
    done = shell("worker map job.json < /dev/null", tmp_path)
    assert (done.returncode, "0.0.0" in done.stderr) == (78, True)


@pytest.mark.parametrize(
    "value",
    [
        ["function", "os:system"],
        ["function", "basketry.sources.opening:os"],
        ["function", "basketry.sources.folders:Path"],
        ["object", "subprocess:Popen", {}],
        ["method", "text", "format"],
    ],
)
def test_a_description_names_only_parts_of_rounds(file, value):
    saved = json.loads(first_round(str(SHOP), 1).to_json())
    saved["round"][2]["mapper"] = value
    with pytest.raises(bk.BasketryError, match="no part of a round"):
        JobDescription.load(file(json.dumps(saved)))


def test_a_crash_is_left_to_hadoop_until_the_last_attempt():
    def attempt(number):
        settings = {"mapreduce_task_attempt_id": f"attempt_1_0001_m_000000_{number}"}
        broken = JobDescription(1, None, None, ["0"], 1 << 20, None, True)
        return StreamingTask(broken, "map", settings, io.BytesIO(), io.BytesIO()).run()

    with pytest.raises(TypeError):
        attempt(2)
    assert "TypeError" in attempt(3).error[1]


def test_a_large_block_takes_several_lines_and_needs_them_all():
    block = (np.random.default_rng(0).random(300_000), np.eye(2, dtype=np.uint8), np.empty(0, bool))
    output = io.BytesIO()
    RecordWriter(output, ["0"], 0).block(7, block)
    lines = output.getvalue().splitlines()
    ((key, back),) = read_blocks(lines)
    assert key == 7
    assert len(lines) > 2
    for array, given in zip(back, block, strict=True):
        np.testing.assert_array_equal(array, given, strict=True)
    for damaged in (lines[:-1], lines[1:], [b"1 2 3"]):
        with pytest.raises(bk.BasketryError, match="earlier"):
            list(read_blocks(damaged))


def test_a_block_holds_only_numbers():
    with pytest.raises(bk.BasketryError, match="more than numbers"):
        unpack(pack((np.array([print]),)))


@pytest.mark.parametrize(
    "define",
    [
        {"mapreduce.map.failures.maxpercent": 5},
        {"stream.map.output.field.separator": ","},
        {"mapreduce.job.reduces": 0},
        {"two words": 1},
        ["a=b"],
    ],
)
def test_settings_that_are_refused(define):
    with pytest.raises(bk.BasketryError, match="`define`"):
        bk.HadoopEngine(define=define)


def test_with_no_installation(monkeypatch, tmp_path):
    for name in ("HADOOP_HOME", "CLASSPATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "HADOOP_HOME" in run("mine", SHOP, "--engine", "hadoop", status=1).stderr
    assert "HADOOP_HOME" in run("mine", "hdfs:///orders.csv", status=1).stderr


def test_hadoop_flags_need_the_engine():
    assert "--engine hadoop" in run("mine", SHOP, "-D", "a=b", status=2).stderr
