PYTHON ?= python3
BIN := .venv/bin

.PHONY: site serve test test-firefox test-hosts test-windows bench

site: .venv/site
	$(BIN)/persona-catalog build

serve: .venv/site
	$(BIN)/persona-catalog serve

test: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto

# The files that try the site's scripts. `TEST_BROWSER=firefox pytest tests/browser` runs the others too.
IN_FIREFOX := first_visit picks journeys other_themes filter hidden_text

test-firefox: .venv/test
	TEST_BROWSER=firefox $(BIN)/pytest -n auto $(IN_FIREFOX:%=tests/browser/test_%.py)

test-hosts: .venv/test
	tests/clients/install
	$(BIN)/pytest -n auto -m clients tests/clients

test-windows: .venv/test
	tests/windows/install
	$(BIN)/pytest -m windows tests/windows

bench: .venv/site
	$(BIN)/python -m bench $(ARGS)

.venv/site: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/test: .venv/site
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@
