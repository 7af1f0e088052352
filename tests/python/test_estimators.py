"""What an estimator takes and gives back: labels, settings, folds, fitted attributes, files and pickles."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GroupKFold, PredefinedSplit

import hornbeam as hb

NAMES = [name for name in hb.__all__ if name.endswith(("Classifier", "Regressor"))]
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(150, 3)), columns=["a", "b", "c"])
NUMBERS = (X["a"] + X["b"] ** 2 + RNG.normal(size=150) / 2).to_numpy()
LABELS = np.array(["low", "middle", "high"], dtype=object)[np.digitize(NUMBERS, [0, 1.5])]


def fitted(name, **settings):
    settings = ({} if name.startswith("Tree") else {"n_estimators": 20}) | settings
    return getattr(hb, name)(**settings).fit(X, LABELS if name.endswith("Classifier") else NUMBERS)


@pytest.mark.parametrize(
    "y",
    [
        np.array([20, 5, 70, 5], dtype=np.int8),
        np.array([1.0, 0, -1, 0]),
        np.array([2**62, 2**62 + 1, 0, 0]),
        np.array([True, False, True, False]),
        np.array(["b", "a", "NA", "a"]),
        ["10", "9", "9.0", "9"],
        ["True", "False", "True", "False"],
        ["a", "A", " a", "a"],
        pd.Series([10, 9, 10, 2], dtype="category"),
        pd.Series(["y", "x", "y", "x"], dtype=pd.CategoricalDtype(["z", "y", "x"])),
        pd.Series([3, 1, 3, 1], dtype="Int64"),
        pl.Series([True, False, True, False]),
        pl.Series(["y", "x", "y", "x"], dtype=pl.Categorical),
        pa.array([7, 1, 7, 1]),
        pa.chunked_array([pa.array([7, 10, 7, 10]).dictionary_encode()]),
    ],
)
def test_labels_come_back_as_they_went_in(y):
    rows = np.arange(4.0)[:, None]
    given = y.to_pylist() if hasattr(y, "to_pylist") else np.asarray(y).tolist()
    model = pickle.loads(pickle.dumps(hb.TreeClassifier(prune="none").fit(rows, y)))
    assert model.classes_.tolist() == sorted(set(given))
    assert [(type(label), label) for label in model.predict(rows).tolist()] == [(type(g), g) for g in given]
    assert model.score(rows, y) == 1


@pytest.mark.parametrize("name", NAMES)
def test_files_and_pickles_hold_the_same_model(name, tmp_path):
    model = fitted(name, max_depth=4, n_jobs=1)
    model.save(tmp_path / "model.hb")
    assert (tmp_path / "model.hb").read_bytes() in pickle.dumps(model)
    loaded, unpickled = hb.load(tmp_path / "model.hb"), pickle.loads(pickle.dumps(model))
    assert loaded.get_params() == model.get_params() | {"n_jobs": None}
    assert unpickled.get_params() == model.get_params()
    for other in (loaded, unpickled, copy.deepcopy(model)):
        assert type(other) is type(model)
        assert np.array_equal(other.predict(X), model.predict(X))
        assert other.feature_names_in_.tolist() == ["a", "b", "c"]
        assert np.array_equal(other.feature_importances_, model.feature_importances_)


def test_pickles_name_only_the_public_class():
    assert b"hornbeam._" not in pickle.dumps(fitted("ForestClassifier"))


def test_bad_paths(tmp_path):
    with pytest.raises(FileNotFoundError):
        hb.load(tmp_path / "absent.hb")
    with pytest.raises(OSError, match="absent"):
        fitted("TreeRegressor").save(tmp_path / "absent" / "model.hb")
    (tmp_path / "text.hb").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="text.hb"):
        hb.load(tmp_path / "text.hb")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_one_row_gets_the_answer_of_the_batch(name, dtype):
    model = fitted(name)
    rows = np.asfortranarray(X[:20].mask(X[:20] > 1), dtype=dtype)
    for method in filter(lambda method: hasattr(model, method), ["predict", "predict_proba"]):
        batch = getattr(model, method)(rows)
        singly = np.concatenate([getattr(model, method)(rows[i : i + 1]) for i in range(20)])
        assert singly.dtype == batch.dtype and np.array_equal(singly, batch)
        assert np.array_equal(np.concatenate([getattr(model, method)([row]) for row in rows.tolist()]), batch)


def test_one_row_with_a_category_or_an_exposure():
    rows, y = np.array([[10.0, 1], [20, 2], [30, 4]]), [1, 8, 4]
    for settings in ({"categorical_features": [0]}, {"exposure": 1}):
        model = hb.TreeRegressor(prune="none", **settings).fit(rows, y)
        assert [model.predict(rows[i : i + 1])[0] for i in range(3)] == model.predict(rows).tolist()


@pytest.mark.parametrize("name", NAMES)
def test_score_apply_and_no_rows(name):
    model = fitted(name)
    y, metric = (LABELS, accuracy_score) if name.endswith("Classifier") else (NUMBERS, r2_score)
    weights = np.arange(150)
    assert model.score(X, y, weights) == pytest.approx(metric(y, model.predict(X), sample_weight=weights))
    trees = {"Tree": (), "BoostingClassifier": (60,)}.get("Tree" if "Tree" in name else name, (20,))
    assert model.apply(X).shape == (150, *trees) and model.apply(X).min() == 1
    assert model.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        (np.zeros(150), None, "labels like"),
        ([*LABELS[:-1], None], None, "row 149"),
        (LABELS[1:], None, "149 labels"),
        (LABELS, -np.ones(150), "sample_weight"),
        (LABELS, [1, 2], "sample_weight has 2 values"),
    ],
)
def test_bad_answers_are_not_scored_as_wrong(y, weights, message):
    with pytest.raises(ValueError, match=message):
        fitted("TreeClassifier").score(X, y, weights)


def test_score_matches_labels_as_prediction_matches_levels():
    tree = fitted("TreeClassifier")
    assert tree.score(X, [f" {label.upper()}" for label in LABELS]) == tree.score(X, LABELS) > 0.5
    assert tree.score(X, ["other"] * 150) == 0


def test_answers_are_one_column():
    with pytest.raises(ValueError, match="'sample_weight' should have one value a row"):
        hb.TreeRegressor().fit(X, NUMBERS, X.abs())
    with pytest.raises(ValueError, match="not their name"):
        hb.TreeRegressor().fit(X, "a")


def test_before_fit():
    model = hb.ForestClassifier()
    assert not hasattr(model, "classes_") and not hasattr(model, "oob_score_")
    with pytest.raises(NotFittedError, match="ForestClassifier"):
        model.predict(X)
    assert (
        repr(model.set_params(max_depth=3, voting="hard")) == "ForestClassifier(max_depth=3, voting='hard')"
    )


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'max_depth'"):
        hb.TreeRegressor(maxdepth=3)
    with pytest.raises(ValueError, match="Did you mean 'n_estimators'"):
        hb.ForestRegressor().set_params(n_estimator=3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"criterion": "ginni"}, "Did you mean 'gini'"),
        ({"max_depth": 2.5}, "max_depth=2.5"),
        ({"max_depth": np.float32(2.5)}, "max_depth=2.5"),
        ({"max_depth": True}, "max_depth=True"),
        ({"max_depth": object()}, "max_depth=<object"),
        ({"max_depth": 2**70}, "max_depth="),
        ({"categorical_features": [7]}, "7 is not a column"),
        ({"categorical_features": ["bb"]}, "'bb'"),
        ({"class_weight": {"lo": 2}}, "'lo'"),
        ({"cv": [0, 1]}, "2 fold ids, but X has 150 rows"),
        ({"cv": [([0, 1], [150])]}, "from 0 to 149"),
        ({"cv": [([0, 1], [-1])]}, "from 0 to 149"),
        ({"cv": iter([])}, "no folds"),
        ({"cv": [0.0] * 149 + [np.nan]}, "position 149"),
        ({"cv": np.arange(150) % 3, "prune": "none"}, "folds"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        fitted("TreeClassifier", **settings)


def test_columns_from_a_generator_count_in_every_fit():
    rows, y = np.arange(12.0)[:, None] % 3, [0, 9, 0] * 4
    tree = hb.TreeRegressor(prune="none", categorical_features=(column for column in [0]))
    assert [tree.fit(rows, y).get_n_leaves() for _ in range(2)] == [2, 2]


def test_numpy_values_and_generators_as_settings():
    plain = fitted("ForestRegressor", max_depth=3, max_features=0.5).predict(X)
    numpy = fitted("ForestRegressor", max_depth=np.int8(3), max_features=np.float32(0.5), verbose=0).predict(
        X
    )
    assert np.array_equal(plain, numpy)
    for make in (np.random.RandomState, np.random.default_rng):
        first, again, other = (fitted("ForestRegressor", random_state=make(s)).predict(X) for s in (1, 1, 2))
        assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("labels", [(0, 1), (0.0, 1.0), (False, True), ("no", "yes")])
def test_class_weights_are_keyed_by_label(labels):
    y = np.array(labels)[[0, 0, 1]]
    model = hb.TreeClassifier(prune="none", class_weight={y[2]: 6}).fit(np.zeros((3, 1)), y)
    assert model.predict_proba([[0]]).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize("name", ["TreeRegressor", "BoostingRegressor"])
def test_every_form_of_cv_means_the_same(name):
    ids = np.arange(150) % 4
    pairs = [(np.flatnonzero(ids != k), np.flatnonzero(ids == k)) for k in range(4)]
    settings = {} if name == "TreeRegressor" else {"n_estimators": "cv", "learning_rate": 0.5}

    def curve(cv):
        model = fitted(name, cv=cv, **settings)
        return model.pruning_path_.cv_loss if name == "TreeRegressor" else model.loss_curve_

    expected = curve(ids)
    masks = [(ids != k, ids == k) for k in range(4)]
    texts = pd.Series(list("abcd"))[ids]
    for cv in (
        ids.tolist(),
        ids * 1.5,
        texts,
        pl.Series(ids),
        pairs,
        iter(pairs),
        masks,
        PredefinedSplit(ids),
    ):
        assert np.array_equal(curve(cv), expected)
    assert not np.array_equal(curve(4), expected)


def test_groups_reach_the_splitter():
    groups = np.arange(150) // 10
    pairs = list(GroupKFold(3).split(X, groups=groups))
    model = hb.TreeRegressor(cv=GroupKFold(3)).fit(X, NUMBERS, groups=groups)
    assert np.array_equal(
        model.pruning_path_.cv_loss, fitted("TreeRegressor", cv=pairs).pruning_path_.cv_loss
    )
    with pytest.raises(ValueError, match="groups"):
        hb.TreeRegressor().fit(X, NUMBERS, groups=groups)


def test_validation_rows_choose_the_round():
    train, held = slice(0, 100), slice(100, None)
    model = hb.BoostingRegressor(learning_rate=0.3)
    model.fit(X[train], NUMBERS[train], X_val=X[held][["c", "b", "a"]], y_val=NUMBERS[held])
    assert model.n_estimators_ == np.argmin(model.loss_curve_) + 1 < len(model.loss_curve_)
    errors = [np.mean((stage - NUMBERS[held]) ** 2) for stage in model.staged_predict(X[held])]
    assert np.argmin(errors) + 1 == len(errors) == model.n_estimators_
    with pytest.raises(ValueError, match="both X_val and y_val"):
        model.fit(X, NUMBERS, X_val=X)
    with pytest.raises(ValueError, match="validation"):
        hb.TreeRegressor().fit(X, NUMBERS, X_val=X, y_val=NUMBERS)


def test_stages_end_at_the_prediction():
    model = fitted("BoostingClassifier")
    stages = list(model.staged_predict_proba(X))
    assert len(stages) == model.n_estimators_ == 20
    assert np.array_equal(stages[-1], model.predict_proba(X))
    assert np.array_equal(list(model.staged_predict(X))[-1], model.predict(X))


def test_constraints_by_name_position_or_list():
    forms = ({"b": -1}, {1: -1}, [0, -1, 0], np.array([0, -1, 0]))
    assert len({fitted("BoostingRegressor", monotonic_cst=form).to_json() for form in forms}) == 1


def test_pruned_gives_any_tree_of_the_path():
    tree = fitted("TreeClassifier")
    path = pd.DataFrame(tree.pruning_path_)
    assert path.set_index("ccp_alpha").loc[tree.ccp_alpha_, "n_leaves"] == tree.get_n_leaves()
    for step in path.itertuples():
        assert tree.pruned(n_leaves=step.n_leaves).get_n_leaves() == step.n_leaves
        assert tree.pruned(ccp_alpha=step.ccp_alpha).get_n_leaves() == step.n_leaves
    assert tree.pruned(n_leaves=1).get_depth() == 0
    for settings in (
        {},
        {"n_leaves": 2, "ccp_alpha": 0.1},
        {"n_leaves": 0},
        {"n_leaves": 0.1},
        {"ccp_alpha": -1},
    ):
        with pytest.raises(ValueError, match="n_leaves|ccp_alpha"):
            tree.pruned(**settings)


@pytest.mark.parametrize(
    "settings", [{"cv": 3, "select": "1se"}, {"prune": "none"}, {"prune": "pessimistic"}]
)
@pytest.mark.parametrize(
    "size", [{"n_leaves": 3}, {"n_leaves": 999}, {"ccp_alpha": 0.02}, {"ccp_alpha": np.inf}]
)
def test_a_pruned_tree_has_the_settings_that_fit_it_again(settings, size, tmp_path):
    pruned = fitted("TreeClassifier", max_depth=5, **settings).pruned(**size)
    pruned.save(tmp_path / "pruned.hb")
    for tree in (pruned, hb.load(tmp_path / "pruned.hb")):
        assert clone(tree).fit(X, LABELS).to_text() == pruned.to_text()


def test_a_tree_pruned_on_rows_has_the_settings_that_fit_it_again():
    pruned = hb.TreeRegressor(cv=3).fit(X[:100], NUMBERS[:100]).pruned_on(X[100:], NUMBERS[100:])
    again = clone(pruned).fit(X[:100], NUMBERS[:100], X_val=X[100:], y_val=NUMBERS[100:])
    assert again.to_text() == pruned.to_text()


def test_out_of_bag_figures_agree_with_their_predictions():
    classes, numbers = (
        fitted("ForestClassifier", n_estimators=40),
        fitted("BaggingRegressor", n_estimators=40),
    )
    votes = classes.classes_[classes.oob_decision_function_.argmax(axis=1)]
    assert classes.oob_score_ == pytest.approx(accuracy_score(LABELS, votes))
    assert numbers.oob_score_ == pytest.approx(r2_score(NUMBERS, numbers.oob_prediction_))
    assert classes.oob_curve_[-1] == pytest.approx(1 - classes.oob_score_) and len(classes.oob_curve_) == 40
    assert numbers.oob_importances_.argmin() == 2 and (numbers.oob_importances_se_ > 0).all()


def test_a_saved_forest_keeps_its_figures_but_not_its_rows(tmp_path):
    forest = fitted("ForestRegressor")
    early = pickle.loads(pickle.dumps(forest))
    importances = forest.oob_importances_
    forest.save(tmp_path / "forest.hb")
    late = hb.load(tmp_path / "forest.hb")
    assert early.oob_score_ == late.oob_score_ == forest.oob_score_
    assert np.array_equal(early.oob_curve_, forest.oob_curve_)
    assert np.array_equal(late.oob_importances_, importances)
    for model, name in ((early, "oob_importances_"), (late, "oob_prediction_")):
        with pytest.raises(AttributeError, match=f"{name} needs the training rows"):
            getattr(model, name)


def test_out_of_bag_figures_survive_a_change_to_the_callers_arrays():
    rows, y = X.to_numpy(copy=True), NUMBERS.copy()
    forest = hb.ForestRegressor(n_estimators=20).fit(rows, y)
    rows[:], y[:] = 0, 0
    assert forest.oob_score_ == fitted("ForestRegressor").oob_score_


def test_notices_are_warnings_at_the_callers_line():
    with pytest.warns(hb.HornbeamWarning, match="'id'") as at_fit:
        model = hb.TreeRegressor().fit(X.assign(id=[f"row {i}" for i in X.index], kind=LABELS), NUMBERS)
    assert model.notices_ == [str(at_fit[0].message)] and model.feature_importances_[3] == 0
    with pytest.warns(hb.HornbeamWarning, match="'kind'") as at_predict:
        model.predict(X[:1].assign(kind="medium"))
    assert at_fit[0].filename == at_predict[0].filename == __file__
