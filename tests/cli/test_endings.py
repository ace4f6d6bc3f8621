"""However a run ends, the output is whole or as it was."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.helpers import COMMAND, SHOP, limited, posix_only, run


@pytest.fixture
def endless(file):
    """A command that lists 2^40 itemsets."""
    return [
        *COMMAND,
        "mine",
        file(" ".join(map(str, range(40)))),
        "--min-count=1",
        "--max-results=0",
    ]


@pytest.mark.slow
def test_head_ends_it_quietly(endless):
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"itemset,count,support\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_old_file(endless, file, number):
    output = file("before", "out/sets.csv")

    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*endless, "-o", output], stderr=subprocess.PIPE, preexec_fn=listen
    ) as process:
        while len(list(output.parent.iterdir())) == 1 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + number)
    assert [(path.name, path.read_text()) for path in output.parent.iterdir()] == [
        ("sets.csv", "before")
    ]


@posix_only
@pytest.mark.parametrize("name", ["rules.csv", "rules.parquet", "rules.xlsx"])
def test_a_full_disk_leaves_the_old_file(file, name):
    output, limit = file("before", name), limited(FSIZE=2000)
    assert "Cannot write" in run("rules", SHOP, "-o", output, status=1, preexec_fn=limit).stderr
    assert [(path.name, path.read_text()) for path in output.parent.iterdir()] == [(name, "before")]


@pytest.mark.slow
def test_a_result_of_over_a_million_rows_streams_whole(file, tmp_path):
    path = file(" ".join(map(str, range(21))))
    done = run("mine", path, "--min-count", 1, "-o", tmp_path / "a.fimi")
    lines = (tmp_path / "a.fimi").read_bytes().splitlines()
    assert len(lines) == len(set(lines)) == 2**21 - 1
    assert "2,097,151 itemsets" in done.stderr


def test_ctrl_c_during_start_up_prints_nothing():
    script = """if True:
        import signal, sys

        class Interrupting:
            def find_spec(name, *_):
                if name in ("numpy", "pyarrow", "rich"):
                    signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.meta_path.insert(0, Interrupting)
        from basketry.cli.main import main

        main()
    """
    done = subprocess.run([sys.executable, "-c", script, "best", SHOP], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


@posix_only
@pytest.mark.parametrize("command", ["best", "count", "inspect", "evaluate"])
def test_a_closed_standard_output_is_an_error(command):
    done = run(command, SHOP, status=1, preexec_fn=lambda: os.close(1))
    assert "Error: Cannot write to standard output: it is closed" in done.stderr


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("closed", [0, 1, 2])
def test_a_file_is_written_though_a_standard_stream_is_closed(closed, tmp_path):
    run("best", SHOP, "-o", tmp_path / "best.csv", preexec_fn=lambda: os.close(closed))
    assert (tmp_path / "best.csv").read_text() == run("best", SHOP).stdout


@posix_only
def test_a_short_write_to_unbuffered_standard_output_is_an_error(tmp_path):
    with (tmp_path / "rules.csv").open("wb") as output:
        done = subprocess.run(
            [*COMMAND, "rules", SHOP, "--min-count", "10"],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            preexec_fn=limited(FSIZE=2000),
        )
    assert done.returncode == 1
    assert b"Cannot write to standard output: File too large" in done.stderr
