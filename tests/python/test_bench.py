"""The benchmark harness: its arithmetic, and one small run."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the harness reads memory from /proc")


@pytest.fixture
def harness(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "bench")
    importlib.import_module("harness.report")
    return sys.modules["harness"]


def outcome(harness, job, table, **seconds_and_loss):
    results = {
        name: harness.contest.Result([seconds], harness.trial.Findings("loss", loss))
        for name, (seconds, loss) in seconds_and_loss.items()
    }
    return harness.report.Outcome(job, table, (10, 2), results)


def test_the_ratio_is_to_the_fastest_peer_at_equal_loss(harness):
    job = harness.Job("job", "", None, peers={"a": None, "b": None}, beside={"c": None}, target=(3, 2.5))
    outcomes = [
        outcome(harness, job, "first", hornbeam=(1, 1.01), a=(2, 1), b=(5, 1), c=(0.1, 1)),
        outcome(harness, job, "second", hornbeam=(1, 0.5), a=(20, 1), b=(8, 1)),
        outcome(harness, job, "third", hornbeam=(1, 1.03), a=(100, 1)),
    ]
    speed, not_counted = harness.report.summary(job, outcomes)
    assert "mean **4.0×** (target 3×: met), worst case **2.0×** on first (target 2.5×: MISSED)" in speed
    assert not_counted.endswith("third.")


def test_the_losses_are_scikit_learns(harness):
    table = harness.generate(10, 6, classes=3, weighted=True)
    y, weight = table.test.y, table.test.weight
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], len(y))
    for name, theirs in (("log loss", metrics.log_loss), ("Brier score", metrics.brier_score_loss)):
        _, ours = harness.losses.held_out_loss(table, shares, name)
        assert ours == pytest.approx(theirs(y, shares, sample_weight=weight))


def test_a_job_runs_on_a_folder_of_tables(root, tmp_path):
    (tmp_path / "steps.csv").write_text("x,y\n" + "".join(f"{i % 10},{i % 10 // 3}\n" for i in range(200)))
    command = [sys.executable, root / "bench/run.py", "--job", "tree", "--data", tmp_path, "--repeats", "1"]
    report = subprocess.check_output(command, text=True)
    assert "steps (160 × 1)" in report
    assert report.count("0.0 RMSE | leaves 4") == 2
    assert "Over 1 tables: geometric mean" in report
