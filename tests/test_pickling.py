"""`Baskets` and results can be sent to a process pool."""

import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import openpyxl
import pandas as pd
import pytest

import basketry as bk
from tests.helpers import SHOP, contents
from tests.shortlist.cases import EXPORT


def saved(path, write):
    write(path)
    return path


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Gin", "Limes"])
    book.save(path)


SOURCES = {
    "order lines": lambda _: bk.read(SHOP, exclude="Gin"),
    "export": lambda _: bk.read(SHOP, **EXPORT),
    "half": lambda _: bk.read(SHOP).split("25%")[1],
    "basket text": lambda at: bk.read(saved(at / "a.dat", lambda p: p.write_text("1 2\n2\n"))),
    "json": lambda at: bk.read(saved(at / "a.jsonl", lambda p: p.write_text('{"a": 1, "b": 0}\n'))),
    "parquet": lambda at: bk.read(saved(at / "a.parquet", pd.read_csv(SHOP).to_parquet)),
    "workbook": lambda at: bk.read(saved(at / "a.xlsx", workbook)),
    "stream": lambda _: bk.read(io.StringIO("a b\nb\n")),
    "generator": lambda _: bk.read(["a", str(n)] for n in range(3)),
    "frame": lambda _: bk.read(pd.read_csv(SHOP)),
    "synthetic": lambda _: bk.generate(baskets=50),
}


@pytest.mark.parametrize("name", SOURCES)
def test_baskets_before_and_after_a_scan(name, tmp_path):
    baskets = SOURCES[name](tmp_path)
    fresh, expected = pickle.loads(pickle.dumps(baskets)), contents(baskets)
    assert contents(fresh) == contents(pickle.loads(pickle.dumps(baskets))) == expected != []
    assert fresh.notes == baskets.notes


def test_a_result_on_disk_has_the_same_rows():
    spilled, expected = bk.rules(SHOP, min_count=3, memory="64KB"), bk.rules(SHOP, min_count=3)
    assert spilled._inner.store._blocks.spilled_bytes > 0
    assert spilled.recommend("Gin") == expected.recommend("Gin")
    assert pickle.loads(pickle.dumps(spilled)) == spilled == expected
    assert spilled.filter(min_lift=2).prune() == expected.filter(min_lift=2).prune()


@pytest.mark.slow
def test_in_a_process_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(bk.rules, bk.read(SHOP)).result() == bk.rules(SHOP)
