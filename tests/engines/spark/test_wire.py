"""Blocks and functions on their way to executors."""

import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

import basketry as bk
from basketry.engines import open_engine
from basketry.engines.cluster import SideOutput
from basketry.engines.rounds import Round
from basketry.engines.spark.wire import CellWriter, blocks_in, salts
from basketry.model.figures import RoundFigures
from basketry.system.resources import Resources


@pytest.mark.parametrize("rows_in_a_batch", [1, 7, 10_000])
def test_blocks_come_back_from_batches_of_any_size(rows_in_a_batch):
    blocks = [
        (np.arange(3_000_000), np.array([-1, 5], np.int32)),
        (),
        SideOutput([np.empty(0, np.int64), np.array([True, False]), np.array([0.5])]),
        (np.array([2**64 - 1], np.uint64), np.arange(10, dtype=np.int32)[::3]),
    ]
    cells = pa.Table.from_batches(CellWriter(3).batches(enumerate(blocks)))
    found = list(blocks_in(cells.to_batches(rows_in_a_batch)))
    for key, (block, given) in enumerate(zip(found, blocks, strict=True)):
        (alone,) = blocks_in(cells.filter(pa.array(cells["key"].to_numpy() == key)).to_batches())
        assert type(block) is type(given)
        for arrays in zip(block, alone, given, strict=True):
            assert all(a.dtype == arrays[2].dtype and np.array_equal(a, arrays[2]) for a in arrays)


def _sum_of(numbers, task, blocks):
    yield 0, (np.array([numbers.sum()]),)


@pytest.mark.cluster
@pytest.mark.xdist_group("spark")
def test_large_side_data(executors):
    numbers = np.random.default_rng(0).integers(0, 1 << 30, 7_000_000)
    with closing(open_engine(executors, Resources.of())) as cluster:
        for _ in range(2):
            round_ = Round(RoundFigures("sum"), partial(_sum_of, numbers))
            sums = {int(block[0][0]) for block in cluster.stream(round_, cluster.dataset_of([]))}
            assert sums == {numbers.sum()}


def test_slow_libraries_are_not_imported_until_they_are_needed():
    code = "import sys, basketry.cli.main; basketry.SparkEngine(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pyspark", "pandas", "pyarrow.compute"} & set(modules)


@pytest.mark.parametrize("arrays", [2**50, -1])
def test_a_damaged_size_takes_no_memory(arrays):
    cells = pa.record_batch({"data": [np.array([0, arrays, 5]).tobytes()]})
    with pytest.raises(bk.BasketryError, match="damaged"):
        list(blocks_in([cells]))


@pytest.mark.cluster
@pytest.mark.xdist_group("spark")
def test_spark_hashes_each_salt_to_its_own_reducer(spark):
    rows = [
        (count, own, int(salt)) for count in (1, 2, 7, 500) for own, salt in enumerate(salts(count))
    ]
    frame = spark.createDataFrame(rows, "count int, reducer int, salt int")
    assert frame.where("pmod(hash(salt), count) = reducer").count() == 510
