# Every target sets up what it needs in .venv.
first_python = $(firstword $(shell for p in $(1); do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p; done))
PYTHON ?= $(call first_python,python3 python3.14 python3.13 python3.12 python3.11)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt \
	$(INSTALL_OPTIONS)
# The release of torch that CI tests. Where that has no wheel, pip takes the newest that does.
TORCH := torch==2.13.0
RUN ?= run
# One more than two cores need, since the tests of clusters and leases mostly wait.
PROCESSES ?= 3

PYTEST := -m pytest --numprocesses $(PROCESSES) --dist loadfile --no-loadscope-reorder $(ARGS)

.PHONY: demo quickstart install install-dev test test-all test-versions test-lowest test-newest lint

demo: install
ifdef CORPUS
	$(BIN)/distcomp demo --corpus "$$CORPUS" -o "$(RUN)"
else
	$(BIN)/distcomp demo
endif

quickstart: install
	$(INSTALL) -e '.[parse]'
	$(BIN)/python -c 'import en_core_web_sm' 2>/dev/null || $(BIN)/python -m spacy download en_core_web_sm
	$(BIN)/distcomp quickstart $(if $(TEXT),"$$TEXT")

install: .venv/installed

install-dev: .venv/installed-dev

test: .venv/installed-dev
	$(BIN)/python $(PYTEST) -m 'not slow'

test-all: .venv/installed-dev
	$(BIN)/python $(PYTEST)

test-versions: test-lowest test-newest

# Each in an environment of its own. `lowest` holds every bound in pyproject.toml to its value.
test-lowest: BOUNDS = sed -n '/^dependencies/,/^dev = /p' pyproject.toml \
	| grep -oE '[a-z0-9.-]+(\[[a-z,]+\])?>=[0-9.]+' | sed -E 's/(\[.*\])?>=/==/'
test-newest: BOUNDS = true
# Not 3.14, on which gensim, an oracle of the tests, does not build.
test-newest: PYTHON = $(call first_python,python3.13 python3.12 python3)
test-lowest: PYTHON = $(call first_python,python3.11 python3)
test-lowest test-newest: test-%:
	$(PYTHON) -m venv --clear .venv/$*
	{ $(BOUNDS); grep ^spacy constraints.txt; } > .venv/$*/bounds.txt
	.venv/$*/bin/pip install --quiet uv
	.venv/$*/bin/uv pip install --quiet --python .venv/$* -c .venv/$*/bounds.txt -e '.[dev]'
	.venv/$*/bin/python $(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "distcomp needs Python 3.11 or later: make PYTHON=path"; exit 1; }
	$(PYTHON) -m venv .venv
	@$(INSTALL) $(TORCH) 2>/dev/null || echo "$(TORCH) has no wheel here, so another release is used"

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed
