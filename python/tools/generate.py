"""Writes the estimators' constructors and docs/parameters.md from the core's parameter table.

Run it after a change to the table, with the rebuilt package importable. With --check it writes nothing and
fails if a file is stale.
"""

import argparse
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

from hornbeam import _core

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 110
ORIGIN = "Written by python/tools/generate.py from the parameter table. Do not edit."
TASKS = {"classification": "Classifier", "regression": "Regressor"}


class Learner(NamedTuple):
    module: str
    bases: str  # with {kind} for Classifier or Regressor
    summary: str  # with {task}


LEARNERS = {
    "tree": Learner(
        "_tree",
        "SingleTree, {kind}",
        "A {task} tree. By default it is grown in full and then pruned by cross-validation.",
    ),
    "bagging": Learner(
        "_forest",
        "Bagged{kind}",
        "Bagged {task} trees: each grows on a bootstrap sample, with every feature in play.",
    ),
    "forest": Learner(
        "_forest",
        "Bagged{kind}",
        "A random forest for {task}: bagged trees whose splits choose among a few random features.",
    ),
    "boosting": Learner(
        "_boosting",
        "Boosted{kind}",
        "Gradient-boosted trees for {task}. By default the number of rounds is chosen on held-out rows.",
    ),
}

# Forms that only Python can give, which hornbeam/_settings.py turns into those of the table.
PYTHON_TYPES = {"cv": "Folds", "random_state": "Seed", "monotonic_cst": "Constraints"}
PYTHON_HELP = {
    "cv": "In Python, also a fold id for each row, (train, test) pairs, or a scikit-learn splitter.",
    "random_state": "In Python, also a NumPy generator to draw it from, or None for NumPy's global one.",
    "categorical_features": "In Python, names, positions, or a boolean for each column.",
    "exposure": "In Python, a name or a position.",
    "monotonic_cst": "In Python, keys are names or positions, and a list gives a direction for each column.",
}
IMPORTS = {
    "collections.abc": ["Iterable", "Mapping"],
    "typing": ["Any"],
    "hornbeam._settings": ["Constraints", "Folds", "Seed"],
}


def class_name(learner: str, task: str) -> str:
    return learner.capitalize() + TASKS[task]


def help_of(setting: _core.Setting) -> str:
    return f"{setting.help} {PYTHON_HELP.get(setting.name, '')}".strip()


def wrapped(text: str, indent: int, hanging: int = 0) -> str:
    first, rest = " " * indent, " " * (indent + hanging)
    return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def estimator_class(learner: str, task: str) -> str:
    defaults = _core.Parameters(learner, task)
    docs, arguments, assignments = [], [], []
    for setting in defaults.settings():
        name, default = setting.name, defaults.literal(setting.name)
        annotation = PYTHON_TYPES.get(name, " | ".join(setting.types))
        docs.append(f"    {name} : {annotation}, default={default}")
        docs.append(wrapped(f"{help_of(setting)} Values: {setting.accepts}.", 8))
        arguments.append(f"        {name}: {annotation} = {default},")
        assignments.append(f"        self.{name} = {name}")
    lines = [
        f"class {class_name(learner, task)}({LEARNERS[learner].bases.format(kind=TASKS[task])}):",
        f'    """{LEARNERS[learner].summary.format(task=task)}',
        "\n    Parameters\n    ----------",
        *docs,
        '    """\n',
        '    __module__ = "hornbeam"',
        f'    _learner = "{learner}"\n',
        "    def __init__(\n        self,\n        *,",
        *arguments,
        "    ) -> None:",
        *assignments,
    ]
    return "\n".join(lines) + "\n"


def estimator_module(learner: str) -> str:
    classes = "\n\n".join(estimator_class(learner, task) for task in TASKS)
    used = {
        module: [
            name
            for name in names
            if f"{name}[" in classes or f"[{name}" in classes or f": {name} =" in classes
        ]
        for module, names in IMPORTS.items()
    }
    for kind in TASKS.values():
        for base in LEARNERS[learner].bases.format(kind=kind).split(", "):
            module = "_estimator" if base == kind else LEARNERS[learner].module
            used.setdefault(f"hornbeam.{module}", []).append(base)
    imports = [f"from {module} import {', '.join(sorted(set(used[module])))}" for module in sorted(used)]
    standard = "\n".join(line for line in imports if "hornbeam" not in line)
    own = "\n".join(line for line in imports if "hornbeam" in line)
    return f'"""{ORIGIN}"""\n\n{standard}\n\n{own}\n\n\n{classes}'


def package_module() -> str:
    imports = [
        f"from hornbeam._generated.{l} import {', '.join(class_name(l, task) for task in TASKS)}\n"
        for l in sorted(LEARNERS)
    ]
    entries = [f'    ("{l}", "{task}"): {class_name(l, task)},\n' for l in LEARNERS for task in TASKS]
    return (
        f'"""{ORIGIN}"""\n\nfrom hornbeam._estimator import Estimator\n{"".join(imports)}\n'
        f"ESTIMATORS: dict[tuple[str, str], type[Estimator]] = {{\n{''.join(entries)}}}\n"
    )


def describe_group(estimators: list[tuple[str, str]]) -> str:
    """Such as "all", "tree, boosting" or "forest regressors"."""
    learners = list(dict.fromkeys(learner for learner, _ in estimators))
    tasks = {task for _, task in estimators}
    if len(estimators) < len(learners) * len(tasks):
        return ", ".join(class_name(*estimator) for estimator in estimators)
    who = "all" if len(learners) == len(LEARNERS) else ", ".join(learners)
    return who if len(tasks) == len(TASKS) else f"{who} ({tasks.pop()})"


def reference_page() -> str:
    # For each name and its help, the estimators that share the same values and default.
    rows: dict[tuple[str, str], dict[tuple[str, str], list[tuple[str, str]]]] = {}
    for learner in LEARNERS:
        for task in TASKS:
            defaults = _core.Parameters(learner, task)
            for setting in defaults.settings():
                groups = rows.setdefault((setting.name, help_of(setting)), {})
                groups.setdefault((defaults.literal(setting.name), setting.accepts), []).append(
                    (learner, task)
                )
    lines = [
        f"<!-- {ORIGIN} -->\n\n# Parameters\n",
        "Each is a keyword of the Python estimators and, with dashes, a flag of the training commands:",
        "`max_depth=3` is `--max-depth 3`. A value that cannot apply beside the others is an error.\n",
        "| Parameter | Learners | Default | Values | Meaning |\n|---|---|---|---|---|",
    ]
    for (name, meaning), groups in sorted(rows.items(), key=lambda row: row[0][0]):
        for at, ((default, accepts), estimators) in enumerate(groups.items()):
            cells = [f"`{name}`", describe_group(estimators), f"`{default}`", accepts, "" if at else meaning]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file is stale, and write nothing")
    check = parser.parse_args().check
    package = ROOT / "python/hornbeam/_generated"
    files = {package / f"{learner}.py": estimator_module(learner) for learner in LEARNERS}
    files |= {package / "__init__.py": package_module(), ROOT / "docs/parameters.md": reference_page()}
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    if check and stale:
        sys.exit(
            f"Run python/tools/generate.py, as these are stale: {', '.join(path.name for path in stale)}"
        )
    for path in stale:
        path.parent.mkdir(exist_ok=True)
        path.write_text(files[path], "utf-8")


if __name__ == "__main__":
    main()
