PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WEB_EXT := $(VENV)/web-ext/node_modules/.bin/web-ext

.PHONY: demo test lint lint-here lint-windows lint-extension extension-zip screenshots

demo: $(VENV)/installed
	@$(BIN)/skimhound demo

# Many tests wait for a server or a browser, so even two cores keep three workers busy.
test: $(VENV)/installed-test
	$(BIN)/pytest -n 3 $(PYTEST_ARGS)

lint: lint-here lint-windows

lint-here: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-windows: $(VENV)/installed-lint
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

lint-extension: $(WEB_EXT)
	NO_UPDATE_NOTIFIER=1 $(WEB_EXT) lint --source-dir extension/browser --no-config-discovery

extension-zip:
	@$(PYTHON) -m tools.pack_extension

screenshots: $(VENV)/installed-screenshots
	$(BIN)/python -m tools.screenshots

# Needs Node.js 20 or later.
$(WEB_EXT): | $(BIN)/pip
	npm install --prefix $(VENV)/web-ext --no-audit --no-fund --loglevel error web-ext@10.9.0

# Not the interpreter: a venv that failed half-way has one, but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Skimhound needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV). The first time, this can take a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV). The first time, this can take a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@ $(VENV)/installed
