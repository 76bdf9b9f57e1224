import csv
import itertools
import subprocess

import pandas as pd
from conftest import ROOT, TWAY, tway


def test_the_python_examples_run_and_allpairspy_is_caught_at_strength_3(tmp_path):
    tway(tmp_path, "study", "run", ROOT / "examples/contestants/study.toml")
    runs = pd.read_parquet(tmp_path / "out/runs.parquet")
    assert set(runs[runs.algorithm != "allpairspy"].status) == {"ok"}
    theirs = runs[(runs.algorithm == "allpairspy") & (runs.model == "3^4")]
    assert set(theirs[theirs.strength == 2].status) == {"ok"}
    wrong = theirs[theirs.strength == 3]
    assert set(wrong.status) == {"incomplete"} and wrong.rows.isna().all()
    for run, coverage in zip(wrong.run, wrong.coverage, strict=True):
        rows = list(csv.reader(tway(tmp_path, "study", "replay", "out", run).splitlines(), delimiter="\t"))[1:]
        covered = {cells for row in rows for cells in itertools.combinations(enumerate(row), 3)}
        assert len(covered) / 108 == coverage < 1


def test_the_job_array_runs_under_gnu_parallel_and_equals_the_whole(tmp_path):
    study, out = "it's $(touch x).toml", "a `touch x` b"
    (tmp_path / study).write_text(
        'name = "s"\nrepeats = 7\nmodels = ["checkout", "3^4"]\nalgorithms = ["ipog", "aetg", "random"]\n'
        'faults.profile = "nasa"'
    )
    (tmp_path / "job.sh").write_text(tway(tmp_path, "study", "slurm", study, "--shards", 3, "--out", out))
    subprocess.run(["parallel", "SLURM_ARRAY_TASK_ID={} sh job.sh", ":::", "1", "2", "3"], cwd=tmp_path, check=True)
    subprocess.run(["sh", "job.sh", "merge"], cwd=tmp_path, check=True)
    tway(tmp_path, "study", "run", study, "--out", "whole")
    merged, whole = (pd.read_csv(tmp_path / name / "runs.csv").drop(columns="cpu_s") for name in [out, "whole"])
    assert len(whole) == 56 and merged.equals(whole) and not (tmp_path / "x").exists()


def test_the_rust_example_enters_a_study_as_a_process(tmp_path):
    subprocess.run([TWAY.parent / "examples/best_of_random", tmp_path / "out"], check=True)
    findings = tway(tmp_path, "report", "out")
    assert "45 runs on 3 models, and the checker confirmed every suite" in findings and "best-of-random 1." in findings
