# make run            install, load the demo and serve it (PORT=8000)
# make test           install and test (ML=1 adds torch and the model tests; ARGS goes to pytest)
# make lint           ruff, mypy and the import contracts
PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test lint

run: $(VENV)/.app
	@$(BIN)/pairveil serve --demo --port $(PORT)

test: $(VENV)/.test $(if $(ML),$(VENV)/.ml)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Pairveil needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Pairveil into $(VENV). This takes a minute or two, once."
	@$(INSTALL) -e .
	@touch $@

$(VENV)/.test $(VENV)/.ml $(VENV)/.lint: $(VENV)/.%: $(VENV)/.app
	$(INSTALL) --no-compile -e '.[$*]'
	@touch $@
