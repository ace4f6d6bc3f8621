import pytest

import basketry as bk
from tests.engines.spark import support


@pytest.fixture
def spark():
    return support.session()


@pytest.fixture
def executors(spark):
    """The engine with no shortcut: every round runs on the executors."""
    return bk.SparkEngine(spark, gather_below=0)
