"""Printing, drawing and exporting. Both sides get scikit-learn's model, so our time includes its import."""

import io
from functools import partial

from harness import Job, Trial, generate

TREES = 10
PICTURE_DEPTH = 5
TABLES = {f"{rows:,} rows": partial(generate, rows, 10, 0, test_rows=10) for rows in (2_000, 20_000)}


def fitted(trial: Trial, kind: str):
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor

    model = (
        DecisionTreeRegressor(random_state=0)
        if kind == "tree"
        else RandomForestRegressor(TREES, random_state=0)
    )
    return trial.kept(f"shown {kind}", lambda: model.fit(trial.table.train.matrix(), trial.table.train.y))


def hornbeam(kind: str, method: str, trial: Trial, **options) -> None:
    import hornbeam as hb

    model = fitted(trial, kind)
    trial.time(lambda: getattr(hb.from_model(model), method)(**options))


def export_text(trial: Trial) -> None:
    from sklearn import tree

    model = fitted(trial, "tree")
    trial.time(lambda: tree.export_text(model, max_depth=model.get_depth()))


def plot_tree(trial: Trial) -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from sklearn import tree

    model = fitted(trial, "tree")

    def draw() -> None:
        figure = FigureCanvasAgg(Figure()).figure
        tree.plot_tree(model, max_depth=PICTURE_DEPTH, filled=True, ax=figure.subplots())
        figure.savefig(io.BytesIO(), format="svg")

    trial.time(draw)


def to_onnx(trial: Trial) -> None:
    import skl2onnx

    model, row = fitted(trial, "forest"), trial.table.train.matrix()[:1]
    trial.time(lambda: skl2onnx.to_onnx(model, row).SerializeToString())


job = partial(Job, target=(3, 1), generated=TABLES, max_cells=200_000)

JOBS = [
    job(
        "show-text",
        "A full regression tree as text.",
        partial(hornbeam, "tree", "to_text"),
        peers={"export_text": export_text},
    ),
    job(
        "show-picture",
        f"That tree as SVG, to a depth of {PICTURE_DEPTH}.",
        partial(hornbeam, "tree", "to_svg", max_depth=PICTURE_DEPTH),
        peers={"plot_tree": plot_tree},
    ),
    job(
        "show-onnx",
        f"A forest of {TREES} full trees as ONNX.",
        partial(hornbeam, "forest", "to_onnx"),
        peers={"skl2onnx": to_onnx},
    ),
]
