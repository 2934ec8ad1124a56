PYTHON ?= python3
EXTRAS ?= dev
TESTS ?= -m "not slow"
LOWEST ?= .venv/lowest

# A process for each core and a thread for each process. A file's tests stay together, so that they share their set-up.
# tests/conftest.py orders the files. Bytecode is kept, or each of the tests' subprocesses would compile the package anew.
PYTEST = OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(1)/bin/pytest -n auto --maxprocesses 8 \
	--dist loadfile --no-loadscope-reorder $(TESTS)

IS_NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# Wheels only, or pip would try to compile a library that has no build for this machine. pysol_cards is plain Python.
PIP_INSTALL = .venv/bin/python -m pip install --only-binary :all: --no-binary pysol_cards

# A .venv is kept if it can serve. One that we made is marked as new until an install has finished in it.
define make_venv
	@if ! { test -x .venv/bin/pip && .venv/bin/python $(IS_NEW_ENOUGH); }; then \
		$(PYTHON) $(IS_NEW_ENOUGH) || { echo "This needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.13" >&2; exit 1; }; \
		$(PYTHON) -m venv --clear .venv && touch .venv/.new; \
	fi
endef

# The tested versions come first, unless they have no build for this machine. If nothing installs, a new .venv is
# deleted, so that another Python can be tried. The stamp is written last, so that an interrupted install is tried again.
define install
	$(make_venv)
	@echo "Installing into .venv. On Linux, torch brings about 3 GB of CUDA libraries: docs/install.md says how to do without."
	@trap 'exit 130' INT; \
	$(PIP_INSTALL) -c constraints.txt -e "$(1)" && exit 0; \
	test -z "$(ONLY_TESTED_VERSIONS)" || exit 1; \
	echo "The tested versions did not install, so trying the newest that suit this machine."; \
	$(PIP_INSTALL) -e "$(1)" && exit 0; \
	test ! -e .venv/.new || rm -r .venv; \
	echo "Nothing was installed. docs/install.md says which machines and Pythons the libraries support." >&2; \
	exit 1
	@rm -f .venv/.new
	touch $@
endef

.PHONY: setup demo docs test test-lowest

setup: .venv/.installed-$(EXTRAS)

demo: .venv/.installed
	.venv/bin/blackhole demo

# A warning, such as a broken link, fails the build.
docs: setup
	.venv/bin/sphinx-build --fail-on-warning --fresh-env --quiet docs build/docs
	@echo "Open build/docs/index.html"

test: setup
	$(call PYTEST,.venv)

# The tests, with each lower bound in pyproject.toml taken as the exact version. That Starlette tests through httpx.
test-lowest:
	test -x $(LOWEST)/bin/pip || $(PYTHON) -m venv $(LOWEST)
	grep -oE '"[a-z0-9-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' > $(LOWEST)/versions.txt
	$(LOWEST)/bin/python -m pip install --no-compile -c $(LOWEST)/versions.txt -e ".[dev,ray]" httpx
	NUMBA_CACHE_DIR="$(abspath $(LOWEST))/kernels" $(call PYTEST,$(LOWEST))

.venv/.installed: pyproject.toml constraints.txt
	$(call install,.)

.venv/.installed-$(EXTRAS): pyproject.toml constraints.txt
	$(call install,.[$(EXTRAS)])
