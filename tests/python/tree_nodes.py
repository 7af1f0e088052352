"""A fitted tree as linked Python objects, read from `to_json()`, with a routing rule of its own.

    root = root_of(model)
    root.feature, root.threshold, root.missing.value, [leaf.rows for leaf in root.leaves()]
    for child, rows in root.divide(X): ...

A node has the fields of the JSON layout. `children`, `missing` and `listed` hold nodes in place of ids.
"""

import json

import numpy as np
import pandas as pd


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class Node:
    def __init__(self, fields):
        self.children = []
        vars(self).update(fields)
        if "threshold" in fields:
            self.threshold = float(self.threshold)  # infinities are texts

    def preorder(self):
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def leaves(self):
        return [node for node in self.preorder() if not node.children]

    def divide(self, X):
        """Each child, with the rows of the data frame that go to it."""
        branch = self._branches(X)
        return [(child, X[branch == i]) for i, child in enumerate(self.children)]

    def _branches(self, X):
        missing = self.children.index(self.missing)
        if self.kind in ("subset", "multiway"):
            by_level = {
                level: i if self.kind == "multiway" else 1 - missing for i, level in enumerate(self.levels)
            }
            return np.array(
                [missing if pd.isna(x) else by_level.get(str(x), missing) for x in X[self.feature]]
            )
        if self.kind == "oblique":
            x = sum(term["weight"] * X[term["feature"]].to_numpy(float) for term in self.terms)
        else:
            x = X[self.feature].to_numpy(float)
        return np.where(np.isnan(x), missing, x > self.threshold)


def root_of(model, tree=0):
    nodes = [Node(fields) for fields in strict_json(model.to_json())["trees"][tree]["nodes"]]
    for node in nodes:
        node.children = [nodes[child] for child in node.children]
        for link in {"missing", "listed"} & set(vars(node)):
            setattr(node, link, nodes[getattr(node, link)])
    return nodes[0]


def shape_of(model, tree=0):
    """The tree's conditions in preorder: equal for two trees that send every row the same way."""
    fields = ("kind", "feature", "threshold", "levels")
    return [
        (*(getattr(node, name, None) for name in fields), node.children.index(node.missing))
        if node.children
        else None
        for node in root_of(model, tree).preorder()
    ]


def pruning_path(model):
    """A data frame of alpha, leaves, training_loss, cv_loss and cv_standard_error, from the full tree on."""
    return pd.DataFrame(strict_json(model.to_json())["pruning"]["path"])
