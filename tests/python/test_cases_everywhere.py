"""The small inputs of the other test_cases files, through the program, the ensembles and an export."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from small_cases import LEARNERS, column, memorise

every_learner = pytest.mark.parametrize("learner", LEARNERS)

MEMORISING_COMMANDS = {
    "tree": "--prune none",
    "bagging": "--n-estimators 5",
    "forest": "--n-estimators 5",
    "boost": "--n-estimators 40 --learning-rate 1",
}

# The cells of x and y as typed, then cells to ask about and their answers.
TYPED_CASES = {
    "seconds": ("1700000000 1700000001 1700000002 1700000003", "1 1 2 2", "1700000001.5 1700000001.6", "1 2"),
    "tiny": ("1e-60 2e-60 3e-60 4e-60", "1 1 2 2", "2e-60 3e-60", "1 2"),
    "huge": ("1.2e308 1.6e308", "1 2", "1.2e308 1.6e308", "1 2"),
    "tiny targets": ("1 2 3 4", "1e-9 1e-9 3e-9 3e-9", "2 3", "1e-9 3e-9"),
    "boundary": ("0.1 0.3", "1 2", "0.2 0.20000000000000004", "1 2"),
    "infinities": ("-inf 2 inf NA NA", "3 3 3 9 9", "-inf 2 inf NA", "3 3 3 9"),
    "heavier child": ("1 5 6 7", "0 10 10 10", "n/a 5", "10 10"),
    "letter case": ("yes no", "1 2", "No Yes", "2 1"),
}


def write(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)


@pytest.mark.parametrize("command", MEMORISING_COMMANDS)
@pytest.mark.parametrize("case", TYPED_CASES)
def test_the_program_keeps_precision_missing_values_and_levels(run, tmp_path, command, case):
    x, y, asked, answers = map(str.split, TYPED_CASES[case])
    write(tmp_path / "train.csv", x=x * 40, y=y * 40)
    write(tmp_path / "new.csv", x=asked)
    flags = MEMORISING_COMMANDS[command].split()
    run(command, "train.csv", "--target", "y", "--task", "regression", *flags, "-o", "model.hb")
    predictions = run("predict", "model.hb", "new.csv").stdout.split()[1:]
    assert np.array(predictions, float) == pytest.approx(np.array(answers, float), rel=1e-9, abs=0)


@every_learner
@pytest.mark.parametrize("x", [[1700000001, 1700000002], [2e-60, 3e-60], [1.2e308, 1.6e308]])
def test_sql_keeps_the_precision_of_features(learner, x):
    model = memorise(learner, "Classifier", column(x), ["A", "B"])
    with closing(sqlite3.connect(":memory:")) as database:
        column(x).to_sql("data", database)
        assert sorted(row[:2] for row in database.execute(model.to_sql(keep=["x"]))) == [
            (x[0], "A"),
            (x[1], "B"),
        ]


@every_learner
def test_one_word_for_missing_in_a_frame_touches_one_row(learner):
    model = memorise(learner, "Regressor", column([1, 5, 6, 7]), [0, 10, 10, 10])
    assert model.predict(column([1, "n/a", 7])) == pytest.approx([0, 10, 10], abs=1e-9)


@every_learner
def test_large_ids_stay_apart_for_every_learner(learner):
    X = column(pd.Categorical([-4, 5000000000, 5000000001]))
    model = memorise(learner, "Regressor", X, [1, 3, 2])
    assert model.predict(column([5000000001, -4, 5000000000])) == pytest.approx([2, 1, 3])


@pytest.mark.parametrize("learner", LEARNERS[1:])
def test_a_default_ensemble_finds_the_signal_of_a_rare_class(learner):
    rng = np.random.default_rng(0)
    X = rng.random((3000, 2))
    y = rng.random(3000) < np.where(X[:, 0] > 0.9, 0.21, 0.01)
    model = getattr(hb, f"{learner}Classifier")().fit(X, y)
    new = rng.random((1000, 2))
    chance, risky = model.predict_proba(new)[:, 1], new[:, 0] > 0.9
    assert chance[risky].mean() > 5 * chance[~risky].mean()


@pytest.mark.parametrize("learner", LEARNERS[1:3])
def test_the_scale_of_the_weights_changes_no_forest(learner):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), rng.normal(size=200)
    forest = getattr(hb, f"{learner}Regressor")(n_estimators=5)
    plain = forest.fit(X, y).predict(X)
    for scale in (1, 0.01, 1000):
        assert forest.fit(X, y, sample_weight=np.full(200, scale)).predict(X) == pytest.approx(plain)


@every_learner
def test_expected_claims_add_up_to_those_observed(learner):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(18, 80, 3000), "years": rng.uniform(0.05, 1, 3000)})
    y = rng.poisson(X.years * np.where(X.age < 30, 0.6, 0.2))
    model = getattr(hb, f"{learner}Regressor")(exposure="years").fit(X, y)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.03)
    with pytest.raises(ValueError, match="exposure column 'years'"):
        model.predict(X[["age"]])
