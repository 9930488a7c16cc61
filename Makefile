PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint

demo: $(VENV)/.installed
	mkdir -p demo
	$(BIN)/senticli label examples/posts.jsonl -o demo/posts.labeled.jsonl --force
	$(BIN)/senticli train examples/labeled.jsonl -o demo/ucrnn --attrs all --force
	$(BIN)/senticli label examples/posts.jsonl -o demo/posts.ucrnn.csv --model demo/ucrnn --force

test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@ $(VENV)/.installed
