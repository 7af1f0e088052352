"""Fixtures for every test: the example table, the outside reference material, and the native program."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import hypothesis
import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[2]

# The same examples on every run, and no verdict that depends on how busy the machine is.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    """The top of the repository."""
    return ROOT


@pytest.fixture(scope="module")
def loans():
    """`X, y = loans`: the example table."""
    table = pd.read_csv(ROOT / "examples" / "loans.csv")
    return table.drop(columns=["id", "Status"]), table["Status"]


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables and reference answers. Skips the test where it is absent."""
    folder = Path(os.environ.get("HORNBEAM_SHARED", ROOT.parent / "shared")).resolve()
    if not (folder / "reference").is_dir():
        pytest.skip(f"no reference material in {folder}; set HORNBEAM_SHARED")
    return folder


@pytest.fixture(scope="session")
def shared_table(shared):
    """shared_table("iris") reads one of the small public tables."""

    def read(name, **options):
        path = shared / "data" / f"{Path(name).stem}.csv"
        return pd.read_csv(path, keep_default_na=False, na_values=[""], **options)

    return read


@pytest.fixture(scope="session")
def reference(shared, shared_table):
    """`case, X, y = reference("tree_hitters")`: the stored answers, and the table that they are about."""

    def load(name):
        case = json.loads((shared / "reference" / f"{name}.json").read_text())
        table = shared_table(case["data"], dtype=dict.fromkeys(case["levels"] or {}, str))
        for column, levels in (case["levels"] or {}).items():
            table[column] = pd.Categorical(table[column], categories=levels)
        return case, table[case["features"]], table[case["target"]]

    return load


@pytest.fixture(scope="session")
def program():
    """The path of the native program: HORNBEAM_PROGRAM, or else the installed one."""
    path = os.environ.get("HORNBEAM_PROGRAM") or shutil.which("hornbeam", path=sysconfig.get_path("scripts"))
    if not path or not Path(path).is_file():
        pytest.fail("the hornbeam program is not installed; install the package or set HORNBEAM_PROGRAM")
    return Path(path).resolve()


@pytest.fixture
def run(program, tmp_path):
    """`run("tree", path, "--target", "y").stdout` runs the program in `tmp_path`.

    The exit status must be `status`, unless that is None. Other keywords go to `subprocess.run`.
    """

    def run_program(*arguments, status=0, **options):
        defaults = {"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "timeout": 60}
        done = subprocess.run([program, *map(str, arguments)], **(defaults | options))
        assert status is None or done.returncode == status, f"exit status {done.returncode}: {done.stderr}"
        return done

    return run_program
