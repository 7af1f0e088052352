"""The constructors and the reference page follow the parameter table, and every public name is documented."""

import inspect
import subprocess
import sys

import pytest

import hornbeam as hb


def test_generated_files_are_fresh(root):
    command = [sys.executable, root / "python/tools/generate.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", hb.__all__)
def test_public_names_have_docstrings(name):
    public = getattr(hb, name)
    assert inspect.getdoc(public)
    if inspect.isclass(public):
        members = [(key, member) for key, member in inspect.getmembers(public) if not key.startswith("_")]
        callables = [(key, m) for key, m in members if inspect.isfunction(m) or isinstance(m, property)]
        assert [key for key, member in callables if not member.__doc__] == []
