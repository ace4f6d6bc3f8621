import errno
import io
import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

import basketry as bk
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Round
from basketry.model.figures import RoundFigures
from basketry.system.resources import Resources
from tests import oracle
from tests.helpers import COMMAND, counts_of, linux_only
from tests.mining.cases import ALGORITHMS, SEARCHES, random_baskets, round_named


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def files_in(folder, process="self"):
    """With those that are open but have no name."""
    found = [str(path) for path in folder.iterdir()]
    for link in Path(f"/proc/{process}/fd").iterdir():
        with suppress(OSError):
            found.append(str(link.readlink()))
    return [path for path in found if path.startswith(str(folder))]


def by_remainder(task, blocks):
    for (numbers,) in blocks:
        yield from ((key, (numbers[numbers % 3 == key],)) for key in range(3))


def total(task, blocks):
    yield (np.array([task.number, sum(numbers.sum() for (numbers,) in blocks)]),)


def partitions_of_numbers():
    return [lambda start=start: iter([(np.arange(start, start + 3000),)]) for start in (0, 3000)]


@pytest.mark.parametrize(("memory", "spilled"), [(1 << 20, 0), (1024, 48_000)])
def test_a_round_shuffles_by_key_and_counts_its_bytes(memory, spilled):
    round_ = Round(RoundFigures("sum"), by_remainder, total, 3)
    with closing(LocalEngine(Resources(2, memory))) as engine:
        sums = [block[0].tolist() for block in engine.stream(round_, partitions_of_numbers())]
    assert sums == [[key, sum(range(key, 6000, 3))] for key in range(3)]
    assert (round_.figures.shuffled_bytes, round_.figures.spilled_bytes) == (48_000, spilled)
    assert round_.figures.seconds > 0


@linux_only
def test_a_failed_round_leaves_no_temporary_file(scratch):
    def fail(task, blocks):
        assert files_in(scratch)
        raise ZeroDivisionError

    round_ = Round(RoundFigures("sum"), by_remainder, fail, 3)
    with closing(LocalEngine(Resources(2, 1024))) as engine:
        with pytest.raises(ZeroDivisionError):
            list(engine.stream(round_, partitions_of_numbers()))
        assert files_in(scratch) == []


@linux_only
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_no_temporary_file_outlives_a_job(scratch, file, algorithm):
    path = file("a b c d\n" * 500, "baskets.dat")
    options = {"min_count": 2, "algorithm": algorithm, "partitions": 2, "memory": 1024}
    assert round_named(bk.mine(path, **options), "drop rare items").spilled_bytes > 0
    assert files_in(scratch) == []
    with pytest.raises(bk.BasketryError, match="`max_results`"):
        bk.mine(path, max_results=3, **options)
    assert files_in(scratch) == []


def test_a_full_disk_is_explained(scratch, file, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(bk.BasketryError, match=r"scratch: No space left.*TMPDIR.*`memory`"):
        bk.mine(file("a b c d\n" * 500, "baskets.dat"), min_count=2, memory=1024)


@linux_only
@pytest.mark.parametrize("algorithm", SEARCHES)
def test_ctrl_c_ends_an_endless_search_and_its_temporary_files(scratch, file, algorithm):
    draw = random.Random(0)
    lines = (" ".join(map(str, draw.sample(range(90), 80))) for _ in range(300))
    options = ["--min-count", "2", "--algorithm", algorithm, "--memory", "1KB", "--partitions", "2"]
    command = [*COMMAND, "count", file("\n".join(lines), "dense.dat"), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while len(files_in(scratch, process.pid)) < 2:  # the kept baskets, and the shuffle
                assert process.poll() is None
                time.sleep(0.01)
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode in (130, -signal.SIGINT)
    assert "Traceback" not in errors
    assert files_in(scratch) == []


def test_a_dictionary_beyond_memory_is_counted_in_parts(file):
    lines = (f"common{n % 3} common{n % 5} rare{n} other{n // 2}" for n in range(60_000))
    path = file("\n".join(lines), "baskets.dat")
    result = bk.mine(path, min_count=3, memory="1MB")
    counting = round_named(result, "count items")
    assert (counting.candidates, counting.finds) == (90_005, 5)
    assert counting.spilled_bytes > 1 << 20
    expected = oracle.itemsets([{f"common{n % 3}", f"common{n % 5}"} for n in range(15)], 1)
    assert counts_of(result) == {itemset: 4000 * count for itemset, count in expected.items()}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_scattered_order_lines_beyond_memory(file, algorithm):
    baskets = [[f"p{item}" for item in basket] for basket in random_baskets(5)[0] if basket] * 20
    lines = [f"order{number},{item}" for number, basket in enumerate(baskets) for item in basket]
    random.Random(0).shuffle(lines)
    source = bk.read(file("\n".join(["order,product", *lines])), basket="order", item="product")
    result = bk.mine(source, min_count=200, algorithm=algorithm, memory="512KB")
    assert counts_of(result) == oracle.itemsets(baskets, 200) != {}


def test_baskets_that_a_user_holds_stay_in_memory(file):
    path = file("a b\na b\nb c\n")
    baskets = bk.read(path)
    first = bk.mine(baskets, min_count=2)
    path.unlink()
    assert bk.mine(baskets, min_count=2) == first
