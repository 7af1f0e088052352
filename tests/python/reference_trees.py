"""Compares a fitted tree with one of rpart, tree or scikit-learn, as the reference files store them."""

import pytest

from tree_nodes import root_of


def _left_rows(split, X):
    x = X[split["feature"]]
    if "threshold" not in split:
        return X.index[x.isin(split["left_levels"])]
    return X.index[(x < split["threshold"]) == (split["less_goes"] == "left")]


def matched_nodes(model, case, stored_nodes, X, tolerance=1e-12):
    """Asserts that the two trees divide the rows of X alike, and returns pairs of nodes: (theirs, ours).

    Their splits on features that X lacks end the comparison, and then ours may go on past their leaves.
    """
    theirs_by_id = {node["id"]: node for node in stored_nodes}
    tied = {split["node"] for split in case["ties"]["splits"]}
    whole = all(node["split"]["feature"] in X for node in stored_nodes if "split" in node)
    pairs, stack = [], [(1, root_of(model), X)]
    while stack:
        number, ours, rows = stack.pop()
        theirs = theirs_by_id[number]
        pairs.append((theirs, ours))
        assert ours.rows == theirs["n"] == len(rows), f"node {number}"
        split = theirs.get("split")
        if not split or split["feature"] not in X:
            assert not (whole and ours.children), f"node {number} should be a leaf"
            continue
        assert ours.children, f"node {number} should split on {split['feature']}"
        if number not in tied:
            assert ours.feature == split["feature"], f"node {number}"
            assert getattr(ours, "threshold", 0) == pytest.approx(split.get("threshold", 0), rel=tolerance)
        left = _left_rows(split, rows)
        sides = {frozenset(left): 2 * number, frozenset(rows.index.difference(left)): 2 * number + 1}
        for child, child_rows in ours.divide(rows):
            assert frozenset(child_rows.index) in sides, f"node {number} divides its rows otherwise"
            stack.append((sides[frozenset(child_rows.index)], child, child_rows))
    return pairs


def assert_same_values(pairs):
    for theirs, ours in pairs:
        assert ours.value == pytest.approx(theirs.get("prob") or [theirs["value"]], rel=1e-9), (
            f"node {theirs['id']}"
        )


def assert_same_predictions(predictions, fitted):
    assert list(predictions) == (fitted if isinstance(fitted[0], str) else pytest.approx(fitted, rel=1e-9))
