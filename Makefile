PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
COMPILE := $(BIN)/uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.11 \
	--no-header --no-annotate pyproject.toml
NOT_SLIM := fastexcel jinja2 markupsafe matplotlib polars pyarrow pysimdjson rich

.PHONY: run test check format openapi lock bench

run: .venv/.runtime ## Serve the API
	$(BIN)/regscore serve

# Where Python may not cache bytecode, each process that a test starts would compile the package again.
# Each worker imports all the test references, so a third is no gain on two cores. The slow files come first by name.
test: .venv/.dev tests/clients/node_modules ## Run the tests
	$(BIN)/python -m compileall -q app
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

check: .venv/.dev ## Lint all code, type-check the source, and hold the import layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

openapi: .venv/.dev ## Write openapi/ and the docs' tables of metrics, options and codes
	$(BIN)/python -m tests.generated

bench: .venv/.dev ## Measure speed beside the peers (needs wrk)
	$(BIN)/python -m benchmarks.speed

lock: $(BIN)/python ## Pin the dependencies of pyproject.toml
	$(INSTALL) uv
	$(COMPILE) --all-extras --group dev --output-file requirements/dev.txt
	$(COMPILE) --constraint requirements/dev.txt --output-file requirements/runtime.txt
	printf '%s\n' $(NOT_SLIM) | $(COMPILE) --constraint requirements/dev.txt --excludes - --output-file requirements/slim.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime .venv/.dev: .venv/.%: requirements/%.txt pyproject.toml | $(BIN)/python
	@echo "Installing the $* dependencies into .venv"
	$(INSTALL) --requirement $<
	$(INSTALL) --no-deps --editable .
	@touch $@

# Without npm, the tests of the TypeScript clients are skipped.
tests/clients/node_modules: tests/clients/package-lock.json
	if command -v npm >/dev/null; then npm ci --prefix tests/clients --silent --no-audit --no-fund; fi
