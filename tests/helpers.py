import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import basketry as bk
from basketry import _kernel

ROOT = Path(__file__).parent.parent
SHOP = ROOT / "examples" / "shop.csv"
COMMAND = [sys.executable, "-m", "basketry"]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such thing")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this")


def limited(**limits):
    """A `preexec_fn` that sets limits, as in `limited(AS=2**30)`."""
    import resource

    def set_limits():
        for name, limit in limits.items():
            kind = getattr(resource, f"RLIMIT_{name}")
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))

    return set_limits


def skip_unless_required(reason):
    if os.environ.get("BASKETRY_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def needed_module(name):
    if not importlib.util.find_spec(name):
        skip_unless_required(f"{name} is not installed")
    return importlib.import_module(name)


def counts_of(itemsets):
    """In the oracle's form. A row that stands twice is a failure."""
    counts = {frozenset(row.itemset): row.count for row in itemsets}
    assert len(counts) == len(itemsets)
    return counts


def rule_counts_of(rules):
    counts = {
        (frozenset(r.antecedent), frozenset(r.consequent)): (
            r.count,
            r.antecedent_count,
            r.consequent_count,
        )
        for r in rules
    }
    assert len(counts) == len(rules)
    return counts


def spelled(itemsets):
    """Itemsets of letters as {"ab": 2}."""
    return {"".join(row.itemset): row.count for row in itemsets}


def contents(baskets):
    """The baskets, in an order that does not depend on the source."""
    return sorted(sorted(basket) for basket in baskets)


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def pack_basketry(folder):
    """The archive of what `pip install --target` gives, without building the kernel again."""
    bundle = folder / "bundle"
    shutil.copy(_kernel.__file__, shutil.copytree(Path(bk.__file__).parent, bundle / "basketry"))
    for metadata in Path(sysconfig.get_path("purelib")).glob("basketry-*.dist-info"):
        shutil.copytree(metadata, bundle / metadata.name)
    return shutil.make_archive(str(folder / "basketry"), "gztar", bundle)
