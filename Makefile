PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
LAYERS := engine machines stores hosts harness cli
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-clients frameworks lint types

$(VENV)/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

$(VENV)/.developing: $(VENV)/.installed
	$(INSTALL) --group test --group lint
	touch $@

demo: $(VENV)/.installed
	@$(BIN)/batonpass demo

test: $(VENV)/.developing
	$(BIN)/python -m pytest -n auto

# Without these extras, the tests of their adapters are skipped. With CI=true, they fail.
frameworks: $(VENV)/.frameworks

$(VENV)/.frameworks: $(VENV)/.installed
	$(INSTALL) --editable ".[langchain,openai-agents,pydantic-ai,claude-agent-sdk]"
	touch $@

# The real clients, against a scripted model. Needs npm, and Linux with iproute2 and root or user namespaces.
test-clients: $(VENV)/.developing $(VENV)/.frameworks build/clients/.installed
	$(BIN)/python -m pytest -n 2 tests/clients

build/clients/.installed: tests/clients/package.json
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --no-package-lock --no-audit --no-fund
	touch $@

lint: $(VENV)/.developing $(VENV)/.frameworks
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) types

# mypy and import-linter cannot see through an editable install, so they get the package laid out as in the wheel.
types:
	@tree=$$(mktemp -d) && trap 'rm -rf $$tree' EXIT && cp -R api $$tree/batonpass && cp -R $(LAYERS) $$tree/batonpass \
	&& cp pyproject.toml $$tree && cd $$tree \
	&& $(BIN)/mypy --strict --cache-dir $(CURDIR)/.mypy_cache -p batonpass && $(BIN)/lint-imports --no-cache
