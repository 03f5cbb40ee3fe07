PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: compare test lint speed benchmark what-if search-quality live

compare: $(READY)  ## the strategies side by side, with charts and a report
	$(BIN)/python -m harness compare

test: $(READY)-dev
	$(BIN)/python -m pytest -q -n auto

lint: $(READY)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

speed: $(READY)-dev  ## time each command and the API; HARNESS_CORPUS adds real logs
	$(BIN)/python -m benchmarks.speed

benchmark: $(READY)-dev  ## regenerate results/ and BENCHMARK.md; HARNESS_CORPUS adds real logs
	$(BIN)/python -m benchmarks.publish

what-if: $(READY)-dev  ## predict runs of the real pi and Codex, which must be on the PATH, from one log each
	$(BIN)/python -m benchmarks.what_if

search-quality: $(READY)-dev  ## a search against a grid, on the longest logs in the folder LOGS
	$(BIN)/python -m benchmarks.search_quality $(LOGS)

live: $(READY)-dev  ## hold the simulated stall to a stopwatch, and time Compactor
	$(BIN)/python -m benchmarks.live

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q $(PIP_FLAGS) -e .
	touch $@

$(READY)-dev: $(READY)
	$(BIN)/python -m pip install -q $(PIP_FLAGS) -e '.[test,lint,joblib,langchain,optuna]'
	touch $@
