"""SHAP values of a boosted model."""

from functools import partial

from harness import Job, Trial

from . import _scored_models as models


def row_count(rows: int | None, trial: Trial) -> int:
    return rows or (1_000_000 if trial.full else 10_000)


def hornbeam(rows: int | None, trial: Trial) -> None:
    model, X = (
        models.hornbeam_boosting(trial),
        models.batch(trial.table.test.native(), row_count(rows, trial)),
    )
    model.shap_values(X[:1])
    trial.time(lambda: model.shap_values(X))


def xgboost(rows: int | None, trial: Trial) -> None:
    import xgboost as xgb

    if tuple(map(int, xgb.__version__.split(".")[:2])) < (3, 4):
        trial.skip(f"it is version {xgb.__version__}, and the quicker method came with 3.4")
    model, X = models.xgboost(trial), models.batch(trial.table.test.native(), row_count(rows, trial))

    def shap_values(batch):
        return model.predict(
            xgb.DMatrix(batch, enable_categorical=True, nthread=trial.threads), pred_contribs=True
        )

    shap_values(X[:1])
    trial.time(lambda: shap_values(X))


JOBS = [
    Job(
        f"shap-{name}",
        f"SHAP values of {batch} for {models.TREES} boosted trees of {models.LEAVES} leaves.",
        partial(hornbeam, rows),
        peers={"XGBoost": partial(xgboost, rows)},
        target=(5, 3),
        generated=models.TABLES,
        prepare=models.prepare,
        max_cells=models.TRAINING_CELLS,
    )
    for name, rows, batch in [
        ("many", None, "10,000 rows (a million with --full)"),
        ("hundred", 100, "100 rows"),
        ("one", 1, "one row"),
    ]
]
