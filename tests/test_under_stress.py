"""Threads, forks, memory caps and Ctrl-C: each gives a right answer or a clear error."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import basketry as bk
from basketry.baskets.source import BasketSource
from basketry.model.arrays import Lists, Texts
from basketry.model.baskets import Batch, Reading
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import checked
from basketry.pipeline.itemset_steps import start_job
from basketry.pipeline.run import Run
from basketry.results import table
from basketry.system.progress import Progress
from basketry.writers.lines import ItemJoiner
from tests.helpers import COMMAND, SHOP, limited, linux_only, posix_only, run

ALGORITHMS = ("auto", "apriori", "son", "fpgrowth", "nlist")


def summary(source, algorithm="auto"):
    rules = bk.rules(source, min_count=5, algorithm=algorithm, threads=3)
    return list(rules.prune().sort()), rules.recommend(["Gin"])


def test_several_threads_share_baskets_and_results():
    right, baskets = summary(SHOP), bk.read(SHOP)
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda name: summary(baskets, name), ALGORITHMS * 2)) == [right] * 10
        rules = bk.rules(baskets, min_count=5)
        assert list(pool.map(lambda _: rules.recommend(["Gin"]), range(10))) == [right[1]] * 10


@pytest.mark.filterwarnings("ignore:The rules do not know")
def test_threads_share_one_index(monkeypatch):
    rules, built, start = bk.related(SHOP), [], threading.Barrier(6)
    real = table.Recommender
    monkeypatch.setattr(table, "Recommender", lambda *given: built.append(1) or real(*given))
    carts = list(bk.read(SHOP))[:60]

    def serve(_):
        start.wait()
        return [rules.recommend(cart) for cart in carts]

    with ThreadPoolExecutor(6) as pool:
        served = list(pool.map(serve, range(6)))
    assert len(built) == 1
    alone = bk.related(SHOP)
    assert served == [[alone.recommend(cart) for cart in carts]] * 6


@pytest.mark.slow
@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_fork():
    spooled = bk.read(basket for basket in bk.read(SHOP))
    right = summary(spooled)
    forking = multiprocessing.get_context("fork")
    answers = forking.Queue()

    def mine_again(algorithm):
        answers.put(summary(spooled, algorithm) == summary(SHOP) == right)

    children = [forking.Process(target=mine_again, args=[name], daemon=True) for name in ALGORITHMS]
    for child in children:
        child.start()
    assert all(answers.get(timeout=60) for _ in children)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_ctrl_c_in_each_phase(algorithm, file, monkeypatch):
    output, stage, phases = file("before", "out/rules.csv"), Progress.stage, []

    def interrupted(progress, label, total=None):
        phases.append(label)
        if len(phases) == stop_at:
            signal.raise_signal(signal.SIGINT)
        stage(progress, label, total)

    def job():
        phases.clear()
        bk.rules(SHOP, min_count=20, algorithm=algorithm, partitions=2, memory="1MB").write(output)

    monkeypatch.setattr(Progress, "stage", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    stop_at = 0
    job()
    right = output.read_bytes()
    assert len(phases) >= 4
    for stop_at in range(1, len(phases) + 1):  # noqa: B007
        with pytest.raises(KeyboardInterrupt):
            job()
        assert [path.read_bytes() for path in output.parent.iterdir()] == [right]
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="module")
def run_capped():
    """Runs a command with that many megabytes above what Python and the libraries take."""
    script = """if True:
        import basketry.cli.commands, basketry.system.resources, pyarrow.compute
        print(open("/proc/self/statm").read())
    """
    size_at_start = int(subprocess.check_output([sys.executable, "-c", script]).split()[0]) * 4096

    def capped(command, megabytes):
        cap = limited(AS=size_at_start + (megabytes << 20))
        return subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, timeout=120)

    return capped


@pytest.mark.slow
@pytest.mark.parametrize("megabytes", [40, 100, 200, 320, 400, 580, 800, 3000])
@linux_only
def test_under_a_memory_cap(megabytes, run_capped, file):
    dice = random.Random(0)
    path = file("".join(f"{' '.join(map(str, dice.sample(range(60), 16)))}\n" for _ in range(300)))
    output = file("before", "out/sets.parquet")

    command = [*COMMAND, "mine", path, "--min-count=2", "--threads=32", "--sort", "-o", output]
    done = run_capped(command, megabytes)
    assert list(output.parent.iterdir()) == [output]
    if done.returncode == 0 or megabytes > 2000:
        assert bk.load(output) == bk.mine(path, min_count=2)
    else:
        assert (done.returncode, output.read_text()) == (1, "before"), done.stderr
        assert done.stderr.startswith("Error:")
        assert "memory" in done.stderr


@pytest.mark.slow
@linux_only
def test_memory_that_runs_out_in_the_middle_of_a_job(run_capped, file):
    """The cap lets the job start, but is too small for rules from 8 million itemsets."""
    path, output = file(" ".join(map(str, range(23)))), file("before", "out/rules.csv")
    done = run_capped([*COMMAND, "rules", path, "--min-count=1", "-o", output], 450)
    assert (done.returncode, done.stderr[:20]) == (1, "Error: Out of memory"), done.stderr
    assert [path.read_text() for path in output.parent.iterdir()] == ["before"]


@pytest.mark.slow
@pytest.mark.parametrize(("megabytes", "threads"), [(200, 0), (450, 1), (1050, 3)])
@linux_only
def test_a_memory_cap_limits_the_threads(megabytes, threads, run_capped):
    script = """if True:
        import basketry.cli.commands, basketry.system.resources, pyarrow.compute
        print(basketry.system.resources.Resources.of(threads=64).threads)
    """
    done = run_capped([sys.executable, "-c", script], megabytes)
    assert done.stdout == (f"{threads}\n" if threads else "")
    assert ("ulimit -v" in done.stderr) == (not threads)


def test_a_library_that_does_not_fit_under_the_cap(file):
    script = """if True:
        import sys
        from basketry.cli.main import main

        class Full:
            def find_spec(name, *_):
                if name == "basketry.writers.parquet":
                    raise ImportError("libssl.so.3: failed to map segment from shared object")

        sys.meta_path.insert(0, Full)
        main()
    """
    output = file("before", "out/rules.parquet")
    command = [sys.executable, "-c", script, "rules", SHOP, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:20]) == (1, "Error: Out of memory")
    assert [path.read_text() for path in output.parent.iterdir()] == ["before"]


@pytest.mark.parametrize("partitions", [1, 4])
@linux_only
def test_threads_that_cannot_be_started(partitions, file):
    """The kernel's, and Python's. Basket text, since Arrow's CSV reader aborts without its own."""
    with_stacks_too_large = limited(STACK=8 << 30, AS=4 << 30)
    options = [file("a b\nb c\n", "baskets.dat"), "--min-count=1", f"--partitions={partitions}"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # or NumPy itself does not start
    done = run("count", *options, status=1, preexec_fn=with_stacks_too_large, env=env)
    assert "Error: No further thread can be started" in done.stderr


def test_writing_keeps_to_the_threads_of_the_run(tmp_path, monkeypatch):
    join, seen = ItemJoiner.__call__, []

    def watched(joiner, column):
        seen.append(threading.current_thread())
        return join(joiner, column)

    monkeypatch.setattr(ItemJoiner, "__call__", watched)
    bk.mine([range(18)], min_count=1, threads=1).write(tmp_path / "sets.csv")
    assert len(seen) > 1
    assert set(seen) == {threading.current_thread()}


@pytest.mark.long
def test_a_count_of_over_two_billion():
    """Only the first round, since the others would spill many gigabytes."""
    rows = np.zeros((1 << 16, 1), np.int32)
    batch, repeats = Batch(Lists.of_equal_length(rows), Texts.of(["a"])), (1 << 15) + 1
    baskets = BasketSource(Reading("one basket, repeated", "baskets"), lambda *_: [batch] * repeats)
    with Run({"memory": "1GB"}) as opened:
        _, counts = start_job(opened, baskets, checked(ItemsetOptions, {"min_support": 1}))
    assert [counts.total] == counts.frequent.counts.tolist() == [2**31 + 2**16]
