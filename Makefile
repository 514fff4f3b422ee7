PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/runtime
	$(BIN)/lowerbounds verify examples/cautious.py layered-tree:k1=2,k2=3 --claim 'H - 1'

test: .venv/dev
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/bench
	$(BIN)/python benchmarks/run.py $(ONLY)

.venv/runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install -q -e '.[dev,dask,plot]'
	touch $@

.venv/bench: .venv/runtime
	$(BIN)/pip install -q -e '.[bench,plot]'
	touch $@
