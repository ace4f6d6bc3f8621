from dataclasses import replace
from functools import partial

import pytest

import basketry as bk
from basketry.engines.cluster import Cluster
from basketry.engines.spark.engine import SparkCluster
from tests.engines.spark import support
from tests.engines.spark.faults import after_first_output


@pytest.fixture
def spark():
    return support.session()


@pytest.fixture
def executors(spark):
    """The engine with no shortcut: every round runs on the executors."""
    return bk.SparkEngine(spark, gather_below=0)


@pytest.fixture
def disturb(monkeypatch, tmp_path):
    """Calls `fault(folder, context)` after the first output of each mapper and reducer."""
    planned = SparkCluster._planned

    def with_fault(fault, only=None):
        def disturbed(cluster, round_, *rest):
            if only in (None, round_.figures.name):
                wrap = partial(partial, after_first_output, fault, str(tmp_path))
                reducer = round_.reducer and wrap(round_.reducer)
                round_ = replace(round_, mapper=wrap(round_.mapper), reducer=reducer)
            return planned(cluster, round_, *rest)

        monkeypatch.setattr(SparkCluster, "_planned", disturbed)
        # So that counting the items is a round of its own, as it is for many partitions.
        monkeypatch.setattr(SparkCluster, "source_with", Cluster.source_with)
        return tmp_path

    return with_fault
