"""An imported model predicts what its source predicts, and is then a model like any other."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble, linear_model, tree
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

import hornbeam as hb
from export_runners import assert_agrees, run_onnx, run_sqlite
from tree_nodes import strict_json

lgb = pytest.importorskip("lightgbm")
xgb = pytest.importorskip("xgboost")

pytestmark = pytest.mark.filterwarnings("ignore::hornbeam.HornbeamWarning")

FEW = {"n_estimators": 6}
LIGHT = {"n_estimators": 6, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5, "cat_smooth": 1}
XGB = {"n_estimators": 6, "n_jobs": 1, "max_depth": 4, "enable_categorical": True}


def table(rows=400, seed=0, missing=True, categories=False):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"a": random.normal(size=rows), "b": random.integers(-3, 4, rows) * 1.0, "c": random.random(rows)}
    )
    y = X.a + X.b / 2 + np.sin(6 * X.c) + random.normal(0, 0.3, rows)
    if categories:
        X["tree"] = pd.Categorical(random.choice(list("zyxwvu"), rows), list("zxvuwy"))
        X["code"] = pd.Categorical(random.choice([5, 70, 200], rows))
        y += 2 * X.tree.isin(["z", "w"]) - (X.code == 70)
        X.loc[random.random(rows) < 0.15, "tree"] = np.nan
    if missing:
        X.loc[random.random(rows) < 0.15, "a"] = np.nan
    return X, y.to_numpy()


TARGETS = {
    "real": lambda y: y,
    "positive": lambda y: np.exp(y / 2),
    "two": lambda y: (y > 0).astype(int),
    "three": lambda y: np.digitize(y, [-1, 1]),
    "words": lambda y: np.array(["low", "mid", "high"])[np.digitize(y, [-1, 1])],
    "flags": lambda y: y > 0,
}


def edge_rows(model, X, missing):
    """X, with cells moved onto the model's thresholds, a hair to either side, and to missing."""
    cuts = {}
    for one in strict_json(model.to_json())["trees"]:
        for node in one["nodes"]:
            if node["kind"] == "threshold" and abs(float(node["threshold"])) < 1e30:
                cuts.setdefault(node["feature"], set()).add(node["threshold"])
    random = np.random.default_rng(0)
    X = X.copy()
    for name, known in cuts.items():
        at = np.array(sorted(known))
        near = [
            at,
            np.nextafter(at, np.inf),
            np.nextafter(at, -np.inf),
            np.float32(at),
            [0, np.nan if missing else 0] * 5,
        ]
        X[name] = np.where(random.random(len(X)) < 0.7, random.choice(np.concatenate(near), len(X)), X[name])
    return X


def assert_same(source, model, X):
    tolerance = 2e-5 if "xgboost" in type(source).__module__ else 1e-11
    if is_classifier(source):
        np.testing.assert_allclose(model.predict_proba(X), source.predict_proba(X), atol=tolerance)
        np.testing.assert_array_equal(model.classes_, source.classes_)
        np.testing.assert_array_equal(model.predict(X), source.predict(X))
    else:
        np.testing.assert_allclose(model.predict(X), source.predict(X), rtol=tolerance, atol=tolerance)


SOURCES = [
    (tree.DecisionTreeClassifier(criterion="log_loss"), "words"),
    (tree.DecisionTreeRegressor(criterion="poisson"), "positive"),
    (tree.ExtraTreeRegressor(), "real"),
    (ensemble.RandomForestClassifier(n_estimators=7, class_weight="balanced"), "flags"),
    (ensemble.RandomForestRegressor(**FEW), "real"),
    (ensemble.ExtraTreesClassifier(**FEW), "three"),
    (ensemble.BaggingClassifier(**FEW, max_features=2), "words"),
    (ensemble.GradientBoostingClassifier(**FEW), "words"),
    (ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), "two"),
    (ensemble.GradientBoostingRegressor(**FEW, loss="huber", init="zero"), "real"),
    (ensemble.GradientBoostingRegressor(**FEW, loss="quantile", alpha=0.8, subsample=0.5), "real"),
    (ensemble.HistGradientBoostingClassifier(max_iter=6), "words"),
    (ensemble.HistGradientBoostingClassifier(max_iter=6), "flags"),
    (ensemble.HistGradientBoostingRegressor(max_iter=6, loss="gamma"), "positive"),
    (lgb.LGBMClassifier(**LIGHT), "words"),
    (lgb.LGBMClassifier(**LIGHT, sigmoid=0.7), "flags"),
    (lgb.LGBMClassifier(**LIGHT, boosting_type="rf", subsample=0.6, subsample_freq=1), "two"),
    (lgb.LGBMRegressor(**LIGHT, boosting_type="dart", objective="quantile", alpha=0.2), "real"),
    (lgb.LGBMRegressor(**LIGHT, objective="tweedie", use_missing=False), "positive"),
    (lgb.LGBMRegressor(**LIGHT, min_child_samples=300), "real"),
    (xgb.XGBClassifier(**XGB), "two"),
    (xgb.XGBClassifier(**XGB, objective="multi:softmax"), "three"),
    (xgb.XGBRFClassifier(**XGB), "three"),
    (xgb.XGBRegressor(**XGB, booster="dart", rate_drop=0.5), "real"),
    (xgb.XGBRegressor(**XGB, objective="reg:tweedie", max_cat_to_onehot=10), "positive"),
    (xgb.XGBRegressor(**XGB, objective="reg:quantileerror", quantile_alpha=0.3), "real"),
    (xgb.XGBRegressor(**FEW, n_jobs=1, tree_method="exact", gamma=5), "real"),
]


@pytest.mark.parametrize(
    ("source", "target"), SOURCES, ids=lambda it: it if isinstance(it, str) else type(it).__name__
)
def test_predicts_what_the_source_predicts(source, target):
    name = type(source).__name__
    missing = not name.startswith("Gradient")
    categories = name.startswith(("Hist", "LGBM", "XGB")) and getattr(source, "tree_method", None) != "exact"
    X, y = table(missing=missing, categories=categories)
    source = clone(source).set_params(random_state=0).fit(X, TARGETS[target](y))
    model = hb.from_model(source)
    X = edge_rows(model, table(1500, 1, missing, categories)[0], missing)
    assert_same(source, model, X)
    assert_same(source, pickle.loads(pickle.dumps(model)), X[:50])


@pytest.mark.parametrize(
    "source", [tree.DecisionTreeRegressor(), xgb.XGBRegressor(**XGB, min_child_weight=0)]
)
def test_single_precision_holds_at_both_ends_of_its_range(source):
    x = np.array([-3.4e38, -1e30, -1e-44, 0, 1e-45, 1e-38, 16777216, 16777218, 1700000001, 3e38, 3.4e38])
    X = pd.DataFrame({"x": x})
    source = clone(source).fit(X, np.arange(len(x)) % 3)
    model = hb.from_model(source)
    assert_same(source, model, edge_rows(model, pd.concat([X] * 30, ignore_index=True), missing=True))


def test_boosters_stop_where_their_own_predict_does():
    (X, y), (held, noise) = table(), table(seed=1)
    noise = noise / 2
    light = lgb.LGBMRegressor(**LIGHT | {"n_estimators": 60})
    light.fit(X, y, eval_X=held, eval_y=noise, callbacks=[lgb.early_stopping(5, verbose=False)])
    extreme = xgb.XGBRegressor(**XGB | {"n_estimators": 60}, early_stopping_rounds=5)
    extreme.fit(X, y, eval_set=[(held, noise)], verbose=False)
    assert hb.from_model(light).n_estimators_ == light.best_iteration_ < 60
    assert hb.from_model(extreme).n_estimators_ == extreme.best_iteration + 1 < 60
    assert_same(light, hb.from_model(light.booster_), X)
    assert_same(extreme, hb.from_model(extreme), X)
    whole = extreme.get_booster()
    np.testing.assert_allclose(hb.from_model(whole).predict(X), whole.predict(xgb.DMatrix(X)), atol=1e-5)


def coded():
    X, y = table(categories=True)
    return X.assign(tree=X.tree.cat.codes.replace(-1, np.nan), code=X.code.astype(float)).to_numpy(), y


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_categories_given_as_numbers():
    X, y = coded()
    unseen = np.vstack([X, [[0, 0, 0, 17, 3]]])
    light = lgb.LGBMRegressor(**LIGHT).fit(X, y, categorical_feature=[3, 4])
    assert_same(light, hb.from_model(light), unseen)
    histogram = ensemble.HistGradientBoostingRegressor(max_iter=6, categorical_features=[3, 4]).fit(X, y)
    assert_same(histogram, hb.from_model(histogram), unseen)
    extreme = xgb.XGBRegressor(**XGB, feature_types=list("qqqcq")).fit(X, y)
    with pytest.raises(ValueError, match=r"categories=\{3: "):
        hb.from_model(extreme)
    assert_same(extreme, hb.from_model(extreme, categories={3: range(18)}), unseen)


def test_xgboost_levels_beyond_ascii_must_be_given():
    X, y = table(categories=True)
    X["tree"] = X.tree.cat.rename_categories({"z": "érable"})
    source = xgb.XGBRegressor(**XGB).fit(X, y)
    with pytest.raises(ValueError, match="categories of column 'tree'"):
        hb.from_model(source)
    assert_same(source, hb.from_model(source, categories={"tree": X.tree.cat.categories}), X)


@pytest.mark.parametrize(
    "source", [tree.DecisionTreeRegressor(), lgb.LGBMRegressor(**LIGHT), xgb.XGBRegressor(**XGB)]
)
def test_dummy_columns_and_other_types_of_number(source):
    X, y = table(categories=True)
    X = pd.get_dummies(X).astype({"a": "float32", "b": "Int64"})
    source = clone(source).fit(X, y)
    assert_same(source, hb.from_model(source), X)


def test_lightgbm_with_ordered_and_numbered_categories_must_be_told_which_is_which():
    X, y = table(categories=True)
    X = X.assign(
        b=(X.b + 3).astype(int), c=pd.cut(X.c, 3, labels=["lo", "mid", "hi"]), code=X.code.cat.as_ordered()
    )
    source = lgb.LGBMRegressor(**LIGHT).fit(X, y, categorical_feature=["b", "tree"])
    with pytest.raises(ValueError, match="Say which columns"):
        hb.from_model(source)
    categories = {name: X[name].cat.categories for name in X.select_dtypes("category")}
    assert_same(source, hb.from_model(source, categories=categories), X)


@pytest.mark.parametrize("level", [None, ""])
def test_refuses_a_level_that_is_a_missing_value_here(level):
    X = pd.DataFrame({"x": pd.Series(["a", level] * 30, dtype=object)})
    source = ensemble.HistGradientBoostingRegressor(max_iter=1, categorical_features=["x"]).fit(
        X, [0, 1] * 30
    )
    with pytest.raises(ValueError, match=f"the level {level!r} of column 'x'"):
        hb.from_model(source)


@pytest.mark.parametrize("source", [lgb.LGBMRegressor(**LIGHT), xgb.XGBRegressor(**XGB)])
def test_entries_absent_from_a_sparse_matrix_mean_what_they_do_to_the_source(source):
    X, y = table()
    source = clone(source).fit(sparse.csr_matrix(X), y)
    model = pickle.loads(pickle.dumps(hb.from_model(source)))
    for rows in (sparse.csr_matrix(X), sparse.csr_matrix(X[:1] * 0), X.to_numpy()):
        assert_same(source, model, rows)


def test_lightgbm_names_with_spaces_find_their_columns():
    X, y = table()
    X.columns = ["unit price", "b", "c_d"]
    source = lgb.LGBMRegressor(**LIGHT).fit(X, y)
    np.testing.assert_allclose(hb.from_model(source).predict(X.iloc[:, ::-1]), source.predict(X))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (linear_model.Ridge(), "Ridge"),
        (ensemble.AdaBoostRegressor(**FEW), "AdaBoostRegressor"),
        (ensemble.BaggingRegressor(linear_model.Ridge(), **FEW), "of Ridge"),
        (ensemble.GradientBoostingRegressor(**FEW, init=linear_model.Ridge()), "init is a Ridge"),
        (lgb.LGBMRegressor(**LIGHT, linear_tree=True), "linear_tree"),
        (lgb.LGBMRegressor(**LIGHT, zero_as_missing=True), "zero_as_missing"),
        (lgb.LGBMRegressor(**LIGHT, reg_sqrt=True), "sqrt"),
        (lgb.LGBMClassifier(**LIGHT, objective="multiclassova"), "multiclassova"),
        (xgb.XGBRegressor(**FEW, booster="gblinear"), "gblinear"),
        (xgb.XGBRegressor(**XGB, missing=-999), "missing=-999"),
        (xgb.XGBRegressor(**XGB, objective="survival:cox"), "survival:cox"),
        (xgb.XGBClassifier(**XGB, multi_strategy="multi_output_tree"), "multi_output_tree"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_refuses_by_name(source, reason):
    X, y = table(missing=False)
    with pytest.raises(ValueError, match=f"cannot represent .*{reason}"):
        hb.from_model(clone(source).fit(X, TARGETS["three"](y)))


@pytest.mark.parametrize("source", [tree.DecisionTreeRegressor(), lgb.LGBMRegressor(), xgb.XGBRegressor()])
def test_refuses_a_model_that_is_not_fitted(source):
    with pytest.raises(NotFittedError):
        hb.from_model(source)


@pytest.mark.parametrize("source", [tree.DecisionTreeRegressor(), xgb.XGBRegressor(**XGB)])
def test_refuses_several_outputs(source):
    X, y = table()
    with pytest.raises(ValueError, match="several outputs"):
        hb.from_model(clone(source).fit(X, np.column_stack([y, -y])))


@pytest.mark.parametrize(
    "source",
    [tree.DecisionTreeRegressor(max_depth=4), ensemble.RandomForestRegressor(**FEW), xgb.XGBRegressor(**XGB)],
)
def test_an_imported_model_does_what_ours_do(source, run, tmp_path):
    X, y = table()
    model = hb.from_model(clone(source).fit(X, y))
    assert "<svg" in model.to_svg(tree=0)
    assert "Importance" in model.summary()
    np.testing.assert_allclose(
        model.shap_values(X).sum(axis=1) + model.expected_value_, model.predict(X), atol=1e-9
    )
    assert_agrees(run_sqlite, model, X)
    assert_agrees(run_onnx, model, X)
    model.save(tmp_path / "m.hb")
    X.assign(y=y).to_csv(tmp_path / "new.csv", index=False)
    np.testing.assert_allclose(
        np.array(run("predict", "m.hb", "new.csv").stdout.split()[1:], float), model.predict(X)
    )
    assert "RMSE" in run("evaluate", "m.hb", "new.csv").stdout


def test_shap_values_are_lightgbms_own():
    X, y = table(categories=True)
    source = lgb.LGBMRegressor(**LIGHT).fit(X, y)
    np.testing.assert_allclose(
        hb.from_model(source).shap_values(X), source.predict(X, pred_contrib=True)[:, :-1], atol=1e-9
    )


def test_an_imported_tree_keeps_its_importances_and_prunes_as_its_source_would():
    X, y = table(missing=False)
    source = tree.DecisionTreeRegressor(max_depth=5, random_state=0).fit(X, y)
    model = hb.from_model(source)
    np.testing.assert_allclose(model.feature_importances_, source.feature_importances_)
    assert_same(clone(source).set_params(ccp_alpha=0.02).fit(X, y), model.pruned(ccp_alpha=0.02), X)
