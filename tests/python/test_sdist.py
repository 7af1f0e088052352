"""The source distribution holds all that a build reads. `.ci/check-installs` builds and runs it."""

import subprocess
import sys
import tarfile

import pytest

NEEDED = ["CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", "examples/loans.csv"]
FOLDERS = ["cli", "cmake", "include", "python", "src"]
SOURCES = {".cmake", ".cpp", ".h", ".py", ".txt", ".typed"}


def test_the_sdist_holds_the_sources_and_nothing_built(root, tmp_path):
    pytest.importorskip("scikit_build_core")
    build = "import sys, scikit_build_core.build as backend; backend.build_sdist(sys.argv[1])"
    subprocess.run([sys.executable, "-c", build, tmp_path], cwd=root, check=True, capture_output=True)
    (sdist,) = tmp_path.glob("hornbeam-*.tar.gz")
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    sources = [path for folder in FOLDERS for path in (root / folder).rglob("*") if path.suffix in SOURCES]
    assert {*NEEDED, *(path.relative_to(root).as_posix() for path in sources)} - held == set()
    built = [
        name
        for name in held
        if name.startswith(("build/", ".venv/")) or name.endswith((".so", ".pyc", ".pyi"))
    ]
    assert built == []
