"""A killed run leaves a hidden file, which the next one clears up. A live run's is left alone."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import basketry as bk
from tests.helpers import COMMAND, SHOP, run

RESULT = [["tea", "jam"]]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.slow
def test_the_file_of_a_killed_run_is_cleared_up(file):
    baskets, output = file(" ".join(map(str, range(40)))), file("before", "out/sets.csv")
    endless = [*COMMAND, "mine", baskets, "--min-count=1", "--max-results=0", "-o", output]
    other = output.with_name("other.csv")
    with subprocess.Popen(endless) as process:
        try:
            while not (unfinished := list(output.parent.glob(".*.part"))):
                assert process.poll() is None
                time.sleep(0.01)
            while not unfinished[0].stat().st_size:
                time.sleep(0.01)
            bk.mine(RESULT).write(other)
            assert unfinished[0].exists()
        finally:
            process.kill()
    del process  # on Windows, its handle keeps its id in use
    assert unfinished[0].exists()
    bk.mine(RESULT).write(other)
    assert names_in(output.parent) == ["other.csv", "sets.csv"]
    assert output.read_text() == "before"


def test_only_files_of_basketry_are_cleared_up(file, tmp_path):
    kept = [".basketry-notes.part", "download.part"]
    for name in kept:
        file("half", name)
    bk.mine(RESULT).write(tmp_path / "sets.csv")
    assert names_in(tmp_path) == [*kept, "sets.csv"]


def test_many_writers_share_a_folder(tmp_path):
    found, names = bk.mine(RESULT), [f"{number:03}.csv" for number in range(200)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: found.write(tmp_path / name), names))
    assert names_in(tmp_path) == names


def test_an_output_that_another_program_has_open(file):
    output = file("before", "out/best.csv")
    with output.open():
        done = run("best", SHOP, "-o", output, status=int(sys.platform == "win32"))
    assert names_in(output.parent) == ["best.csv"]
    if sys.platform == "win32":
        assert "open in another program such as Excel" in done.stderr
        assert output.read_text() == "before"
    else:
        assert output.read_text().startswith("antecedent,")


@pytest.mark.parametrize("name", ["sets.csv", "sets.csv.gz", "sets.parquet"])
def test_a_file_is_replaced(file, name):
    output = file("before", name)
    bk.mine(RESULT).write(output)
    assert names_in(output.parent) == [name]
    assert output.read_bytes() != b"before"
