PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench catalogue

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

catalogue: .venv/runtime
	$(BIN)/python -X utf8 -c 'import lowerbounds; print(lowerbounds.catalogue())' > lowerbounds/cli/assets/list.txt
	$(BIN)/python -c 'import json, lowerbounds; print(json.dumps(lowerbounds.catalogue().to_dict(), indent=2))' \
		> lowerbounds/cli/assets/list.json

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
