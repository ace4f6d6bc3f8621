import pytest

from tests.engines.hadoop import installation
from tests.helpers import skip_unless_required


@pytest.fixture(scope="session")
def installed():
    if missing := installation.missing_tools():
        skip_unless_required(f"Hadoop's tests need {', '.join(missing)}")
    installation.install()


@pytest.fixture
def local_runner(installed, monkeypatch):
    monkeypatch.setenv("HADOOP_HOME", str(installation.HOME))
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)


@pytest.fixture(scope="module")
def cluster(installed, tmp_path_factory):
    """The process of the daemons."""
    with (
        installation.daemons(tmp_path_factory.mktemp("cluster")) as (process, environment),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.delenv("CLASSPATH", raising=False)
        for name, value in environment.items():
            patch.setenv(name, value)
        yield process
