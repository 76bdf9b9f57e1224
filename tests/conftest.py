"""tway with the real programs that meet it: a browser, LaTeX, Jupyter, GNU parallel and another generator."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
TWAY = Path(os.environ.get("TWAY", ROOT / "target/debug/tway")).resolve()
# The examples call `python3`, which must be the one that has allpairspy.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def tway(folder, *arguments, code=0):
    done = subprocess.run([TWAY, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
