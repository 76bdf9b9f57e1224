"""The stored records for DIMACS models, before a SAT solver that is not tway's."""

import os
import shutil
import subprocess
import sys

from conftest import ROOT

DATA = os.environ.get("TWAY_DATA", ROOT / "../shared/data")
RECORDS = ROOT / "results/records"


def confirm(*notes):
    command = [sys.executable, ROOT / "bench/confirm_records.py", DATA, *notes]
    return subprocess.run(command, capture_output=True, text=True)


def test_cadical_confirms_records_at_both_strengths():
    done = confirm(RECORDS / "product-lines-BattleofTanks-t2.toml", RECORDS / "features-axtls-t3.toml")
    assert done.returncode == 0 and done.stdout.count("refuted") == 2, done.stderr


def test_a_suite_with_a_row_lost_is_refused(tmp_path):
    note = shutil.copy(RECORDS / "product-lines-BattleofTanks-t2.toml", tmp_path)
    header, first, _, *rest = (RECORDS / "product-lines-BattleofTanks-t2.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "product-lines-BattleofTanks-t2.tsv").write_text("".join([header, first, first, *rest]))
    assert "no row has the feasible tuple" in confirm(note).stderr
