"""The rest of the tree family: C4.5, model trees and oblique forests."""

import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from harness import Job, Rows, Table, Timing, Trial, generate

from . import forest

ROWS = 50_000
TREES = 12
PATIENCE = 45  # seconds, for Weka
WEKA = Path("/usr/share/java/weka.jar")  # Debian's
MOST_LEVELS = 100  # M5P makes a column of each level, and J48 a leaf


def suited(table: Table, classes: bool | None) -> Table | None:
    """50,000 training rows of a table that has about that many, without weights."""
    train = table.train
    if len(train.y) + len(table.test.y) < 0.95 * ROWS or train.exposure is not None:
        return None
    if classes not in (None, table.classes > 0):
        return None
    wide = [name for name in train.categories if len(train.X[name].cat.categories) > MOST_LEVELS]
    train, test = (Rows(rows.X.drop(columns=wide), rows.y).take(slice(ROWS)) for rows in (train, table.test))
    return replace(table, train=train, test=test)


def hornbeam_tree(trial: Trial, **settings) -> None:
    import hornbeam as hb

    table = trial.table
    estimator = hb.TreeClassifier if table.classes else hb.TreeRegressor
    X = table.train.native()
    model = trial.time(
        lambda: estimator(n_jobs=trial.threads, verbose=False, **settings).fit(X, table.train.y)
    )
    trial.score_model(model, table.test.native(), "error rate")
    trial.figure("leaves", model.get_n_leaves())


def write_arff(path: Path, rows: Rows, classes: int) -> None:
    levels = [len(rows.X[name].cat.categories) if name in rows.categories else 0 for name in rows.X]
    kinds = [
        "{" + ",".join(map(str, range(count))) + "}" if count else "numeric" for count in [*levels, classes]
    ]
    header = ["@relation rows", *(f"@attribute x{i} {kind}" for i, kind in enumerate(kinds)), "@data"]
    np.savetxt(
        path, np.column_stack([rows.matrix(), rows.y]), "%.10g", ",", header="\n".join(header), comments=""
    )
    path.write_text(path.read_text().replace("nan", "?"))


def weka(trial: Trial) -> None:
    if not (WEKA.exists() and shutil.which("javac")):
        trial.skip("Weka or a Java development kit is not installed")
    table, folder = trial.table, trial.folder
    write_arff(folder / "train.arff", table.train, table.classes)
    write_arff(folder / "test.arff", table.test, table.classes)
    # With Java's default collector, M5P takes several times as long.
    tuning = ["-XX:+UseSerialGC", "-XX:+DisableExplicitGC", "-Xss64m"]
    command = ["java", *tuning, "-cp", WEKA, Path(__file__).with_name("Weka.java"), folder]

    def run() -> Timing:
        try:
            printed = subprocess.check_output(command, text=True, timeout=None if trial.full else PATIENCE)
        except subprocess.TimeoutExpired:
            trial.skip(f"it took more than {PATIENCE} s; run with --full")
        seconds, leaves = printed.split()
        trial.figure("leaves", int(leaves))
        return Timing(float(seconds))

    trial.time_elsewhere(run)
    trial.score(np.fromfile(folder / "predictions", ">f8").reshape(len(table.test.y), -1), "error rate")


def ydf_oblique(trial: Trial) -> None:
    # As many candidates as ours: the features that a node draws, and as many projections but at least six.
    drawn = forest.features_per_split(trial.table)
    projections = drawn + max(drawn, 6)
    forest.ydf(
        trial,
        num_trees=TREES,
        split_axis="SPARSE_OBLIQUE",
        sparse_oblique_max_num_projections=projections,
        sparse_oblique_normalization="STANDARD_DEVIATION",
    )


def hornbeam_oblique(trial: Trial) -> None:
    import hornbeam as hb

    X, X_test = trial.table.train.native(), trial.table.test.native()
    forest.fit_and_score(
        trial, hb.ForestClassifier, hb.ForestRegressor, X, X_test, splits="oblique", n_estimators=TREES
    )


TABLES = {
    "levels": partial(generate, ROWS, 16, 3, few_valued=4, levels=(3, 5, 8, 12)),
    "smooth": partial(generate, ROWS, 12, 0),
}

JOBS = [
    Job(
        "multiway",
        "C4.5 on 50,000 rows, without categories of more than 100 levels. J48 is spared its subtree raising "
        "and the start of Java, and uses one thread.",
        partial(
            hornbeam_tree, splits="multiway", criterion="gain_ratio", prune="pessimistic", min_samples_leaf=2
        ),
        peers={"J48": weka},
        target=(10, 10),
        generated=TABLES,
        prepare=partial(suited, classes=True),
    ),
    Job(
        "model-tree",
        "A model tree on 50,000 rows, without categories of more than 100 levels. Ours is pruned by 10-fold "
        "cross-validation, so it grows eleven trees. M5P is spared the start of Java, and uses one thread.",
        partial(hornbeam_tree, leaves="linear"),
        peers={"M5P": weka},
        target=(10, 10),
        generated={"narrow": partial(generate, ROWS, 6, 0)},  # on 12 columns, M5P is past the patience
        prepare=partial(suited, classes=False),
    ),
    Job(
        "oblique-forest",
        "A forest of 12 trees with sparse random projections, on 50,000 rows, without categories of more "
        "than 100 levels. YDF is held to as many candidates a node as ours.",
        hornbeam_oblique,
        peers={"YDF": ydf_oblique},
        target=(3, 3),
        generated=TABLES,
        prepare=partial(suited, classes=None),
    ),
]
