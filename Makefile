# Needs a C++20 compiler, make and Python. Everything else is installed into .venv and build.

PYTHON ?= python3
PIP := .venv/bin/python -m pip --disable-pip-version-check
export PATH := $(CURDIR)/.venv/bin:$(PATH)

ifneq ($(shell command -v ccache),)
export CMAKE_CXX_COMPILER_LAUNCHER ?= ccache
export CCACHE_BASEDIR ?= $(CURDIR)
endif

# The wheel is built in a folder that stays, so one build of the library serves the program, the Python module
# and the C++ tests, and the next build compiles only what has changed.
BUILD_AND_INSTALL := $(PIP) install --no-compile --no-build-isolation -Cbuild-dir=build/release \
	-Ccmake.define.HORNBEAM_DEPENDENCY_DIR="$(CURDIR)/build/dependencies"

.PHONY: install demo test bench tools clean

install: tools
	@echo "Building Hornbeam. The first time takes a few minutes."
	$(BUILD_AND_INSTALL) --quiet .

demo: install
	.venv/bin/hornbeam tree examples/loans.csv --target Status --ignore id -o build/loans.hb
	.venv/bin/hornbeam predict build/loans.hb examples/loans.csv --keep id -o build/scored.csv
	head -n 6 build/scored.csv
	.venv/bin/hornbeam show build/loans.hb -o build/loans.svg

test: tools
	$(BUILD_AND_INSTALL) -Ccmake.define.HORNBEAM_TESTS=ON ".[test]"
	.venv/bin/ctest --test-dir build/release --parallel 2 --output-on-failure --no-tests=error
	.venv/bin/pytest --numprocesses 2 --dist loadfile

bench: tools
	$(BUILD_AND_INSTALL) --quiet ".[bench]"
	.venv/bin/python bench/run.py $(ARGS)

tools: .venv/tools-installed

.venv/tools-installed: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	$(PIP) install --quiet "pip>=25.1"
	$(PIP) install --quiet --no-compile --group build
	touch $@

clean:
	rm -rf build dist .venv
