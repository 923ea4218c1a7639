# Every target sets up what it needs. It takes Python 3.11 or later, with its venv module.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)/lowest
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
EXPORT := $(BIN)/uv export --quiet --no-header --no-hashes --no-annotate --no-emit-project
LOWEST_TESTS := tests/whole/test_main_job.py tests/ports tests/fetching tests/clips \
	tests/events/test_notifications.py tests/events/test_messages.py tests/events/test_digests.py \
	tests/moving/test_readers.py tests/moving/test_filters.py

# Some images set this. Every process and worker would then compile its libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test lint test-faults test-scale test-firefox test-k8s test-image test-lowest test-long accuracy fit bench bench-fairness fidelity docs pins

run: $(VENV)/.run
	$(BIN)/pagequilt serve $(ARGS)

demo: $(VENV)/.run
	$(BIN)/pagequilt demo $(ARGS)

test: lint
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-faults: $(VENV)/.test
	$(BIN)/pytest -m long tests/faults $(ARGS)

test-scale: $(VENV)/.test
	$(BIN)/pytest -m long -s tests/scale $(ARGS)

# The pinned Playwright sends a BiDi command that Firefox ESR lacks, so an earlier one drives it.
test-firefox: $(VENV)/.test
	$(INSTALL) --target $(VENV)/firefox playwright==1.58.0
	PYTHONPATH=$(VENV)/firefox $(BIN)/pytest -m long -k firefox tests/screens $(ARGS)

test-long: $(VENV)/.test
	$(BIN)/pytest -m long -k 'not firefox' $(ARGS)

test-k8s: $(VENV)/.test
	$(BIN)/pytest -m long tests/operating/test_k8s_server.py $(ARGS)

test-image: $(VENV)/.test
	$(BIN)/pytest -m long tests/operating/test_images.py $(ARGS)

# The main job and the edges of each library, at the lowest versions that pyproject.toml allows.
test-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -e .
	$(BIN)/uv pip freeze --quiet --python $(LOWEST) --exclude-editable > $(LOWEST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) -c $(LOWEST)/versions.txt --group test
	$(LOWEST)/bin/pytest $(or $(ARGS),$(LOWEST_TESTS))

accuracy: $(VENV)/.fit
	$(BIN)/python -m benchmarks.accuracy $(corpus) $(ARGS)

fit: $(VENV)/.fit
	$(BIN)/python -m benchmarks.accuracy.fit $(corpus)

bench: $(VENV)/.test
	$(BIN)/python -m benchmarks $(corpus) $(ARGS)

bench-fairness: $(VENV)/.test
	$(BIN)/python -m benchmarks.fairness $(ARGS)

fidelity: $(VENV)/.test
	$(BIN)/python -m benchmarks.fidelity $(ARGS)

# Run after changing a setting.
docs: $(VENV)/.run
	$(BIN)/python tests/whole/test_settings_page.py

# Run after changing the dependencies in pyproject.toml.
pins: $(BIN)/uv
	$(EXPORT) -o requirements/run.txt
	$(EXPORT) --only-group test -o requirements/test.txt
	$(EXPORT) --only-group fit -o requirements/fit.txt

corpus = "$(or $(CORPUS),$(error name the corpus folder, as in: make $@ CORPUS=DIR))"

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint requirements/test.txt uv

$(VENV)/.run: pyproject.toml requirements/run.txt | $(BIN)/uv
	$(INSTALL) -r requirements/run.txt -e .
	touch $@

$(VENV)/.test: requirements/test.txt $(VENV)/.run
	$(INSTALL) -r $<
	touch $@

$(VENV)/.fit: requirements/fit.txt $(VENV)/.test
	$(INSTALL) -r $<
	touch $@
