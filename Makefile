PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
LAYERS := engine analysis formats machines stores hosts harness cli
EXTRAS := claude-agent-sdk,langchain,openai-agents,postgres,pydantic-ai,testing
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test extras test-clients test-packaging test-windows verify lint types docs bench

demo: $(VENV)/.package
	@$(BIN)/batonpass demo

# Tests that need an extra or a Postgres server are skipped without it, and listed. With CI=true, they fail.
test: $(VENV)/.group-test
	$(BIN)/python -m pytest -n auto -rs

extras: $(VENV)/.extras

# The real clients, against a scripted model. Needs npm, and Linux with iproute2 and root or user namespaces.
# The tests spend much of their time waiting, so three run at once.
# The clients have time-outs of their own, which a busy machine can trip, so a failed test gets a second run, alone.
test-clients: $(VENV)/.group-test $(VENV)/.extras build/clients/.installed
	$(BIN)/python -m pytest -n 3 tests/clients || $(BIN)/python -m pytest --last-failed --lfnf=all tests/clients

# Builds the wheel and installs it afresh, on each supported Python that is on PATH.
test-packaging: $(VENV)/.group-test $(VENV)/.group-packaging
	$(BIN)/python -m pytest -n 2 -rs tests/packaging

# Windows Python under Wine, and PowerShell for Linux. CONTRIBUTING.md says what it needs.
test-windows: $(VENV)/.group-test $(VENV)/.group-packaging
	tests/windows/setup $(BIN)/uv
	PATH="$$PATH:$(CURDIR)/build/windows/powershell/bin" $(BIN)/python -m pytest -q tests/hosts/setup/test_shells.py
	tests/windows/wine python -m pytest -q -rfEs -p windows.under_wine -p no:cacheprovider @tests/windows/selection.txt

verify: $(VENV)/.package
	$(BIN)/batonpass verify

lint: $(VENV)/.group-test $(VENV)/.group-lint $(VENV)/.extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) types

types:
	$(BIN)/mypy
	PYTHONPATH=.links $(BIN)/lint-imports

docs: $(VENV)/.package
	$(BIN)/python docs/tools/generate.py

# RUNS names a folder of recorded event files.
bench: $(VENV)/.group-bench
	$(BIN)/python benchmarks/speed $(if $(RUNS),--runs "$(RUNS)")

$(VENV)/.package: pyproject.toml constraints.txt
	@echo "Installing batonpass into $(VENV)"
	@test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@$(BIN)/python -m pip install --quiet "pip>=25.1"
	@$(INSTALL) --editable .
	@$(BIN)/python -m compileall -q api $(LAYERS)
	@touch $@

$(VENV)/.group-%: $(VENV)/.package
	$(INSTALL) --group $*
	@touch $@

$(VENV)/.extras: $(VENV)/.package
	$(INSTALL) --editable ".[$(EXTRAS)]" --group frameworks
	@touch $@

build/clients/.installed: tests/clients/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --no-audit --no-fund
	@touch $@
