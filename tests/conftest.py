import os
from pathlib import Path

import pytest

from tests.helpers import skip_unless_required


@pytest.fixture(scope="session")
def data():
    """The public data: a folder with benchmark/ and files/, as docs/architecture.md describes."""
    folder = os.environ.get("BASKETRY_DATA")
    if not folder or not Path(folder, "benchmark").is_dir():
        skip_unless_required("BASKETRY_DATA does not name the folder of public data")
    return Path(folder)


@pytest.fixture
def file(tmp_path):
    """Saves text or bytes as they are, and gives the path."""

    def save(content, name="input.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
