"""ruff refuses `other._member`, and import-linter keeps the layers. These are the other walls."""

import ast

import basketry as bk
from tests.helpers import ROOT

MODULES = sorted((ROOT / "src").rglob("*.py"))


def test_no_module_imports_a_private_name_of_another():
    imported = [
        f"{path.name}: {alias.name}"
        for path in MODULES
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("basketry.")
        for alias in node.names
        if alias.name.startswith("_")
    ]
    assert imported == []


def test_no_module_has_the_name_of_a_public_function():
    names = {path.parent.name if path.stem == "__init__" else path.stem for path in MODULES}
    assert "jobs" in names
    assert names.isdisjoint(bk.__all__)
