# Every target sets up what it needs in .venv.
PYTHON ?= $(firstword $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p; done))
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt \
	$(INSTALL_OPTIONS)
RUN ?= run
# One more than two cores need, since the tests of clusters and leases mostly wait.
PROCESSES ?= 3

.PHONY: demo install install-dev test lint

demo: install
ifdef CORPUS
	$(BIN)/distcomp run best --corpus "$$CORPUS" -o "$(RUN)"
else
	$(BIN)/distcomp demo
endif

install: .venv/installed

install-dev: .venv/installed-dev

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses $(PROCESSES) --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "distcomp needs Python 3.11 or later: make PYTHON=path"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
