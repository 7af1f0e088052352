"""The manual's examples run and print what it quotes, and its links lead somewhere.

docs/development.md says what an example may take as given, and how to mark one that cannot run.
"""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import hornbeam as hb
from manual_pages import PAGES, ROOT, anchors, examples, relative_links, shows

SHARED_TABLE = re.compile(
    r"\b(?:hitters|carseats|boston|oj|kyphosis|stagec|cu_summary|insurance|iris|cpu|vote|credit_g"
    r"|weather_nominal|weather_numeric)\.csv"
)


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def given(tmp_path, monkeypatch):
    """Moves to a folder with the files that examples take as given, and returns the names that they do."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    loans = pd.read_csv("examples/loans.csv")
    X, y = loans.drop(columns=["id", "Status"]), loans["Status"]
    tree = hb.TreeClassifier().fit(X[:800], y[:800])
    model = hb.BoostingClassifier(n_estimators=20).fit(X[:800], y[:800])
    tree.save("tree.hb")
    model.save("model.hb")
    model.save("boost.hb")
    loans[800:].to_csv("test.csv", index=False)
    loans[800:].drop(columns="Status").to_csv("new.csv", index=False)
    tables = {"loans": loans, "X": X, "y": y, "X_test": X[800:], "y_test": y[800:], "new": X[800:]}
    return {"hb": hb, "np": np, "pd": pd, "tree": tree, "model": model, **tables}


def run_shell(code, program):
    path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", code]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    return done.stdout


@each_of([page for page in PAGES if any(examples(text_of(page)))])
def test_examples_run_and_print_what_is_quoted(page, given, program, request, capsys):
    found = list(examples(text_of(page)))
    for name in {name for example in found for name in SHARED_TABLE.findall(example.code)}:
        shutil.copy(request.getfixturevalue("shared") / "data" / name, name)
    misquoted = []
    for example in found:
        if example.language == "sh":
            printed = run_shell(example.code, program)
        else:
            # The blank lines make a traceback point into the page.
            exec(compile("\n" * example.line + example.code, page, "exec"), given)
            printed = capsys.readouterr().out
        if example.output is not None and not shows(printed, example.output):
            misquoted.append(f"The example at {page.name}:{example.line} now prints:\n{printed}")
    assert not misquoted, "\n".join(misquoted)


@each_of(PAGES)
def test_relative_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(text_of(target)))

    assert [link for link in relative_links(text_of(page)) if not resolves(link)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in relative_links(text_of(PAGES[0]))}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_marked_examples_are_left_out_and_output_is_paired():
    def block(language, body):
        return f"```{language}\n{body}\n```\n"

    parts = [block("sh", "hornbeam a"), "\n", block("text", "A"), block("sh", "make")]
    parts += [
        "<!-- not run: why -->\n",
        block("python", "b"),
        block("python", "c"),
        "So:\n",
        block("text", "C"),
    ]
    parts += ["<!-- not run below: why -->\nThen:\n", block("python", "d")]
    found = [(example.code, example.output) for example in examples("".join(parts))]
    assert found == [("hornbeam a\n", "A\n"), ("c\n", None)]


def test_only_dots_excuse_a_difference():
    printed = "leaves  27\n\nerror 0.09\nend\n"
    assert shows(printed, "leaves 27\n...\nend\n")
    assert not shows(printed, "leaves 27\nend\n")
    assert not shows(printed, "...\nerror 0.0\n...\n")
