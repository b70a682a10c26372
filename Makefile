# Each target makes the virtual environment that it needs. Pass options on with ARGS="...".
PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary -c constraints.txt $(PIP_ARGS)

.PHONY: report test lint publish

report: $(VENV)/installed
	$(BIN)/python -m verify all $(ARGS)

test: $(VENV)/installed-$(EXTRAS)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

publish: $(VENV)/installed-test
	$(BIN)/python -m verify all --store --out reports/published
	$(BIN)/python docs/picture.py

# The pip that comes with Python 3.11 takes minutes to choose the packages, and the pinned one seconds.
$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "verify needs Python 3.11 or later: run make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) pip

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	touch $@
