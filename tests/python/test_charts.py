"""What the charts show, and which cannot be drawn."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import hornbeam as hb
from svg_texts import SVG, texts


@pytest.fixture(scope="module")
def tree(loans):
    return hb.TreeClassifier().fit(*loans)


def test_the_chart_of_boosting_has_both_losses(loans):
    boost = hb.BoostingClassifier().fit(*loans)
    shown = texts(hb.chart(boost, "trees"))
    assert {"training", "cross-validated", f"this model: {boost.n_estimators_} rounds"} <= set(shown)


def test_charts_name_their_rows_and_follow_weights(loans, tree):
    X, y = loans
    assert "1,000 training rows" in hb.chart(tree, "roc", X, y)
    assert "1,000 test rows" in hb.chart(tree, "roc", X, y[::-1].to_numpy())
    assert "1,000 test rows" in hb.chart(tree, "lift", X, y, training=False)
    weights = np.arange(300) % 7
    auc = roc_auc_score(y[:300], tree.predict_proba(X[:300])[:, 1], sample_weight=weights)
    assert f"AUC {auc:.3f}" in texts(hb.chart(tree, "roc", X[:300], y[:300], sample_weight=weights))


def test_the_dependence_of_a_rate_is_weighted_by_exposure():
    X = pd.DataFrame({"p": [0, 0, 1, 1], "q": ["a", "b", "a", "b"], "years": [999, 999, 1, 1]})
    claims = [999, 999, 101, 101]
    tree = hb.TreeRegressor(exposure="years", prune="none", max_depth=1, shrink=0).fit(X, claims)
    ticks = [float(text) for text in texts(hb.chart(tree, "dependence", X, claims, "q")) if text[0].isdigit()]
    assert np.mean(ticks) == pytest.approx(1.1, abs=0.05)


def test_scarce_colours_go_to_the_classes_that_move():
    X = pd.DataFrame({"p": np.repeat(np.arange(10), [30] * 9 + [10])})
    X["q"] = (X.index % 2) * (X.p == 9)
    y = np.where(X.q == 1, "rare", X.p.astype(str))
    assert "rare" in texts(hb.chart(hb.TreeClassifier(prune="none").fit(X, y), "dependence", X, y, "q"))


@pytest.mark.parametrize(
    "stem", ["Administrative and secretarial occupations, group ", "事務および秘書の職業の分類番号"]
)
def test_long_levels_that_start_alike_stay_apart_on_either_axis(stem):
    X = pd.DataFrame({"job": np.repeat([f"{stem}{i}" for i in range(12)], 5), "x": np.arange(60.0)})
    tree = hb.TreeRegressor().fit(X, X.index)
    for features in (["job"], ["job", "x"]):
        shown = [text for text in texts(hb.chart(tree, "dependence", X, X.index, features)) if "…" in text]
        assert len(set(shown)) == 12 and all(text[0] == stem[0] for text in shown)


def test_the_boundary_lies_at_the_threshold():
    X = pd.DataFrame({"p": [0, 2, 4, 10], "q": [0, 1, 0, 1]})
    y = ["a", "a", "b", "b"]
    picture = ElementTree.fromstring(
        hb.decision_boundary(hb.TreeClassifier(prune="none").fit(X, y), X, y, ["p", "q"])
    )
    rows = [float(dot.get("cx")) for dot in picture.iter(f"{SVG}circle")][-4:]
    (border,) = [path.get("d") for path in picture.iter(f"{SVG}path") if path.get("stroke-width") == "1.2"]
    assert float(border[1:].split()[0]) == pytest.approx((rows[1] + rows[2]) / 2, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "features", "message"),
    [
        ("rock", None, "Did you mean 'roc'"),
        ("pruning", None, "takes no rows"),
        ("roc", ["Age"], "takes no features"),
        ("boundary", ["Age", "Age"], "must differ"),
        ("boundary", ["Agee"], "Did you mean 'Age'"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(loans, tree, kind, features, message):
    with pytest.raises(ValueError, match=message):
        hb.chart(tree, kind, *loans, features)
