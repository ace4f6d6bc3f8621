"""Runs the examples of a page of the manual, in order, in the current folder.

A `console` block's commands run in a shell, and must print what is shown under them, if anything
is. A `pycon` block is a doctest, and a `python` block is simply run. `...` stands for any text, and
times may differ. `sh` blocks install things, and tests/test_install.py does what they say.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT

BLOCK = re.compile(r"^```(console|pycon|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_page(page, **names):
    shutil.copytree(ROOT / "examples", "examples")
    blocks = BLOCK.findall(page.read_text("utf-8"))
    for kind, text in blocks:
        if kind == "console":
            for command, shown in COMMAND.findall(text):
                check(command, shown, shell(command))
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed
            )
            names = test.globs
    return len(blocks)


def shell(command):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, command + done.stdout[-3000:]
    return done.stdout


def check(command, shown, printed):
    timeless = re.sub(r"\d+\.\d+ s\b", "... s", shown)
    is_right = not shown or doctest.OutputChecker().check_output(timeless, printed, LOOSELY)
    assert is_right, f"$ {command}{printed}"
