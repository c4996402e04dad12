PYTHON ?= python3
BIN := .venv/bin
# The release that the tests are run with.
TORCH := torch==2.13.0
# The editable install links each file by name, so it is redone when the list of files changes.
FILES := $(shell find agent demo summarizer training -type f ! -name '*.pyc' | sort | cksum | cut -d' ' -f1)
LINKED := .venv/linked-$(FILES)
EDITABLE := --config-settings editable_mode=strict -e

.PHONY: demo test install

demo: install
	$(BIN)/gieok demo $(ARGS)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy --strict -p gieok.agent -p gieok.demo -p gieok.summarizer -p gieok.training
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

install: $(LINKED)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(LINKED): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install $(TORCH) $(EDITABLE) '.[dev,postgres]'
	rm -f .venv/linked-*
	touch $@
