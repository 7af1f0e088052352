"""What a fit costs beyond its own work: starting up, sharing the cores, and growing tenfold."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pandas as pd

from harness import Job, Rows, Table, Timing, Trial, generate, generate_sparse, only_generated

LEARNERS = {
    "tree": ("Tree", {"prune": "none"}),
    "pruned tree": ("Tree", {}),
    "forest": ("Forest", {"n_estimators": 6}),
    "boosting": ("Boosting", {"n_estimators": 20}),
}
TINY = {"100 rows": partial(generate, 100, 8, test_rows=1)}


def run(trial: Trial, *command) -> None:
    def once() -> Timing:
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return Timing(time.perf_counter() - start)

    trial.time_elsewhere(once)


def importing(trial: Trial, module: str) -> None:
    __import__(module)  # a peer that is not installed is skipped
    run(trial, sys.executable, "-c", f"import {module}")


def as_file(trial: Trial) -> str:
    path, train = trial.folder / "rows.csv", trial.table.train
    train.X.assign(y=pd.Categorical.from_codes(train.y, ["no", "yes"])).to_csv(path, index=False)
    return str(path)


def program(trial: Trial) -> None:
    installed = shutil.which("hornbeam", path=os.path.dirname(sys.executable))
    run(trial, os.environ.get("HORNBEAM_PROGRAM", installed), "tree", as_file(trial), "--target", "y")


def rpart_script(trial: Trial) -> None:
    if not shutil.which("Rscript"):
        trial.skip("R is not installed")
    script = "print(rpart::rpart(y ~ ., read.csv(commandArgs(TRUE)), cp = 0))"
    run(trial, "Rscript", "-e", script, as_file(trial))


def fitter(trial: Trial, rows: Rows):
    import hornbeam as hb

    kind, settings = LEARNERS[trial.table.settings["learner"]]
    estimator, X = getattr(hb, f"{kind}Classifier"), rows.native()
    return lambda _=None: estimator(n_jobs=trial.threads, verbose=False, **settings).fit(X, rows.y)


def two_fits(trial: Trial, at_once: int) -> None:
    fit = fitter(trial, trial.table.train)
    with ThreadPoolExecutor(at_once) as pool:  # a fit releases the GIL, and has threads of its own
        trial.time(lambda: list(pool.map(fit, range(2))))


def fewer_levels(rows: Rows) -> Rows:
    merged = {name: pd.Categorical(rows.X[name].cat.codes // 10) for name in rows.categories}
    return replace(rows, X=rows.X.assign(**merged))


def fewer_rows(rows: Rows) -> Rows:
    return replace(rows, X=rows.X[: len(rows.y) // 10], y=rows.y[: len(rows.y) // 10])


# The large table, and how to get one of a tenth of its size.
AXES = {
    "rows": (partial(generate, 200_000, 10), fewer_rows),
    "columns": (partial(generate, 2_000, 1_000), lambda rows: replace(rows, X=rows.X.iloc[:, :100])),
    "classes": (partial(generate, 4_000, 8, 200), lambda rows: replace(rows, y=rows.y % 20)),
    "levels": (partial(generate, 40_000, 6, levels=(8_000, 2_000)), fewer_levels),
    "sparse rows": (partial(generate_sparse, 30_000, 5_000, 20), fewer_rows),
}


def whole(trial: Trial) -> None:
    trial.time(fitter(trial, trial.table.train))


def tenth(trial: Trial) -> None:
    _, shrink = AXES[trial.table.settings["axis"]]
    fit = fitter(trial, shrink(trial.table.train))
    trial.time(lambda: [fit() for _ in range(10)])


def case(make, **settings) -> Table:
    return replace(make(test_rows=1), settings=settings)


job = partial(Job, prepare=only_generated)
JOBS = [
    job(
        "sweep-import",
        "Starting Python and importing the library.",
        partial(importing, module="hornbeam"),
        peers={name: partial(importing, module=name) for name in ("sklearn.ensemble", "lightgbm", "xgboost")},
        target=(3, 3),
        generated=TINY,
    ),
    job(
        "sweep-program",
        "From the shell: start, read a CSV file of 100 rows, cross-validate a tree, and print it.",
        program,
        peers={"rpart": rpart_script},
        target=(3, 3),
        generated=TINY,
    ),
    job(
        "sweep-sharing",
        "Two fits at once, each on every core, beside the same two in turn.",
        partial(two_fits, at_once=2),
        peers={"in turn": partial(two_fits, at_once=1)},
        target=(0.9, 0.75),
        generated={name: partial(case, partial(generate, 60_000, 20), learner=name) for name in LEARNERS},
    ),
    job(
        "sweep-growth",
        "One fit, beside ten fits with a tenth of the rows, columns, classes or levels. Trees grow deeper "
        "with the rows, so a ratio somewhat under 1 is to be expected there.",
        whole,
        peers={"ten tenths": tenth},
        target=(0.83, 0.4),
        generated={
            f"{axis}, {learner}": partial(case, make, learner=learner, axis=axis)
            for axis, (make, _) in AXES.items()
            for learner in ("tree", "forest", "boosting")
        },
    ),
]
