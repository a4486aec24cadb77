# make VENV=folder PYTHON=python3.11 TARGET uses another environment. PYTHON matters only when it is made.
VENV ?= .venv
PYTHON ?=
# Passed on to pytest, as in: make test ARGS="-k seams"
ARGS ?=
# The zips that `make package` builds; all of them if empty.
PLATFORMS ?=

BIN := $(VENV)/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check --constraint tools/constraints.txt
RUNTIME := $(VENV)/.runtime-installed
DEV := $(VENV)/.dev-installed

.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: help setup demo test test-installed test-ui lint package bench docs pictures lock

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

setup: $(DEV) ## Make .venv, with dirao and the development tools in it

demo: $(RUNTIME) ## Bake a scene built in code, and say where the map is
	"$(BIN)/python" -m directional_ao.bake_scripts.cli.demo

test: $(DEV) ## Run the tests on the bpy module
	"$(BIN)/python" -m pytest $(ARGS)

test-installed: package ## Install the zip in a real Blender and test it there
	tools/test-installed "$(BIN)/python" $(ARGS)

test-ui: package ## Click through the panel in a real Blender window
	tools/apt-install xvfb xdotool
	"$(BIN)/python" -m pytest tests/ui $(ARGS)

lint: $(DEV) ## Check style and types
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	@# mypy takes the package's name from its folder, so it looks through a link with the right one.
	bin=$$(cd "$(BIN)" && pwd) && link=$$(mktemp -d) && trap 'rm -r "$$link"' EXIT && \
	ln -s "$(CURDIR)" "$$link/directional_ao" && cd "$$link" && \
	"$$bin/mypy" --config-file directional_ao/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" \
		$(addprefix directional_ao/,__init__.py addon bake_scripts tools/package.py tools/option_reference.py)

package: $(DEV) ## Build the extension zips and the wheel in dist/
	"$(BIN)/python" tools/package.py $(PLATFORMS)

bench: $(DEV) ## Run every benchmark
	set -e; for script in tests/benchmarks/bench_*.py; do "$(BIN)/python" "$$script"; done

docs: $(RUNTIME) ## Write docs/options.md again, from the options' definitions
	"$(BIN)/python" tools/option_reference.py

pictures: package ## Draw the pictures in docs/images again
	set -e; for script in docs/pictures/*.py; do "$(BIN)/python" "$$script"; done

lock: $(RUNTIME) ## Bring tools/constraints.txt in line with pyproject.toml; ARGS=--upgrade for newer versions
	$(INSTALL) uv
	"$(BIN)/uv" pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file tools/constraints.txt $(ARGS)

$(BIN)/pip:
	tools/make-venv "$(VENV)" $(PYTHON)

$(RUNTIME): pyproject.toml tools/constraints.txt | $(BIN)/pip
	@echo "Installing Blender's bpy module (about 400 MB the first time)"
	$(INSTALL) --editable .
	@touch "$@"

$(DEV): $(RUNTIME)
	$(INSTALL) --editable ".[dev]"
	@touch "$@"
