"""Scoring a sparse matrix that has a column for each of thousands of levels."""

from functools import partial

from harness import Job, Table, Trial
from harness.tables import generate

TREES = 20
TABLES = {"one-hot": partial(generate, 10_000, 20, levels=(1000,) * 20)}


def measure(rows: int, trial: Trial, name: str, forest) -> None:
    from sklearn.preprocessing import OneHotEncoder

    train = trial.table.train
    encoder = OneHotEncoder(handle_unknown="ignore").fit(train.X)
    estimator = forest(n_estimators=TREES, max_features="sqrt", min_samples_leaf=1, n_jobs=trial.threads)
    model = trial.kept(name, lambda: estimator.fit(encoder.transform(train.X), train.y))
    batch = encoder.transform(trial.table.test.X[:rows])
    model.predict_proba(batch)
    trial.time(lambda: model.predict_proba(batch))


def hornbeam(rows: int, trial: Trial) -> None:
    import hornbeam as hb

    measure(rows, trial, "hornbeam sparse forest", hb.ForestClassifier)


def scikit_learn(rows: int, trial: Trial) -> None:
    from sklearn.ensemble import RandomForestClassifier

    measure(rows, trial, "sklearn sparse forest", RandomForestClassifier)


def only_categories(table: Table) -> Table | None:
    return table if table.classes and len(table.train.categories) == table.shape[1] else None


JOBS = [
    Job(
        f"score-sparse-{name}",
        f"{batch} of one-hot columns, as a CSR matrix, through a forest of {TREES} fully grown trees.",
        partial(hornbeam, rows),
        peers={"scikit-learn": partial(scikit_learn, rows)},
        target=(3, 2),
        generated=TABLES,
        prepare=only_categories,
    )
    for name, rows, batch in [("many", 20_000, "Up to 20,000 rows"), ("one", 1, "One row")]
]
