"""Installs as users do, each time in a new environment outside the checkout, with no extras."""

import os
import shutil
import subprocess
import sys

import pytest

import basketry as bk
from tests.helpers import ROOT, SHOP, skip_unless_required

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("install")]

NEEDS_AN_EXTRA = {
    "rules.to_pandas()": "pandas",
    "rules.to_polars()": "polars",
    "rules.to_spark()": "spark",
    "bk.mine([[1]], engine='spark')": "spark",
    "import basketry.compat.spark": "spark",
    "import basketry.compat.mlxtend": "pandas",
    "rules.plot()": "charts",
    "rules.write('report.html')": "charts",
}


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


def install(folder, requirement, **variables):
    """Gives the environment's programs, once the main job has run there."""
    call(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    programs = folder / "env" / "bin"
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    call(*pip, "install", "--no-compile", requirement, env=os.environ | variables)
    call(programs / "basketry", "rules", SHOP, "--prune", "-o", "rules.parquet", cwd=folder)
    assert bk.load(folder / "rules.parquet") == bk.rules(SHOP).prune()
    return programs


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    script = f"from scikit_build_core.build import build_sdist; build_sdist({str(folder)!r})"
    call(sys.executable, "-c", script, cwd=ROOT)
    return next(folder.glob("*.tar.gz"))


def test_from_a_source_archive_and_from_its_wheel(archive, tmp_path):
    """pip keeps the wheel that it builds, so that one build serves both."""
    cache = tmp_path / "cache"
    install(tmp_path / "source", f"basketry @ {archive.as_uri()}", PIP_CACHE_DIR=str(cache))
    (wheel,) = cache.rglob("basketry-*.whl")
    programs = install(tmp_path / "wheel", wheel)

    for use, extra in NEEDS_AN_EXTRA.items():
        script = f"import basketry as bk; rules = bk.rules({str(SHOP)!r}); {use}"
        command = [programs / "python", "-c", script]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert f"pip install 'basketry[{extra}]'" in done.stderr.splitlines()[-1], use


def test_from_a_git_url_with_clang_and_no_warning(tmp_path):
    if not (shutil.which("clang++") and (ROOT / ".git").exists()):
        skip_unless_required("this needs clang, and a clone")
    # clang's warnings do not depend on optimising, which takes most of the build's time.
    build = {"CXX": "clang++", "CXXFLAGS": "-Werror -O1", "SKBUILD_CMAKE_BUILD_TYPE": "None"}
    install(tmp_path, f"git+{ROOT.as_uri()}", **build)
