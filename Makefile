PYTHON ?= python3
EXTRAS ?= dev

.PHONY: setup demo test

setup: .venv/.installed-$(EXTRAS)

demo: setup
	.venv/bin/blackhole demo

test: setup
	.venv/bin/pytest

# Written last, so that an interrupted install is tried again.
.venv/.installed-$(EXTRAS): pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -c constraints.txt -e ".[$(EXTRAS)]"
	touch $@
