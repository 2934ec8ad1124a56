PYTHON ?= python3

.PHONY: setup demo test

setup: .venv/.installed

demo: setup
	.venv/bin/blackhole demo

test: setup
	.venv/bin/pytest

# Written last, so that an interrupted install is tried again.
.venv/.installed: pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@
