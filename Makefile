PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
DEV_INSTALLED := $(VENV)/.installed-dev
BENCH_INSTALLED := $(VENV)/.installed-bench
SEMANTIC_INSTALLED := $(VENV)/.installed-semantic
TORCH := torch==2.13.0
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run demo semantic install-semantic test check bench format promises constraints

run: $(INSTALLED)
	$(BIN)/topicwire serve $(ARGS)

demo: $(INSTALLED)
	$(BIN)/topicwire serve --demo $(ARGS)

semantic: install-semantic
	$(BIN)/topicwire serve --encoder multilingual $(ARGS)

install-semantic: $(SEMANTIC_INSTALLED)

# Tests start hundreds of processes, and Python may be set to keep no bytecode.
# The kernels too are compiled first, or every process would do so at once.
test: $(DEV_INSTALLED)
	$(BIN)/python -m compileall -q app
	$(BIN)/python -m tests.support.preloaded
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

check: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Prints the tables of docs/benchmarks.md, which says what DATA holds. It takes about 100 minutes.
# Those that count CPU time or memory come first. From large_stream.py on they go by the clock, and need a quiet machine.
bench: $(BENCH_INSTALLED)
	@test -d "$(DATA)" || { echo "Name the folder with the corpora: make bench DATA=path" >&2; exit 2; }
	$(BIN)/python benchmarks/window_size.py "$(DATA)"
	$(BIN)/python benchmarks/search_speed.py "$(DATA)"
	$(BIN)/python benchmarks/search_quality.py "$(DATA)"
	$(BIN)/python benchmarks/coverage_speed.py "$(DATA)"
	$(BIN)/python benchmarks/inference_speed.py "$(DATA)"
	$(BIN)/python benchmarks/about_quality.py "$(DATA)"
	$(BIN)/python benchmarks/watch_speed.py "$(DATA)"
	$(BIN)/python benchmarks/long_run.py "$(DATA)"
	$(BIN)/python benchmarks/detect_speed.py "$(DATA)"
	$(BIN)/python benchmarks/storage.py "$(DATA)"
	$(BIN)/python benchmarks/large_stream.py "$(DATA)"
	$(BIN)/python benchmarks/service_speed.py "$(DATA)"
	$(BIN)/python benchmarks/service_ratios.py "$(DATA)"
	$(BIN)/python benchmarks/kafka_speed.py "$(DATA)"
	$(BIN)/python benchmarks/read_speed.py "$(DATA)"
	$(BIN)/python benchmarks/expiry_speed.py "$(DATA)"
	$(BIN)/python benchmarks/sampler_speed.py "$(DATA)" --threads 2 --sweeps 50
	$(BIN)/python benchmarks/at_rest.py

format: $(DEV_INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Records what this version promises. DEVELOPERS.md says when.
promises: $(DEV_INSTALLED)
	$(BIN)/python -m tests.promises.records

# Pins the newest versions that pyproject.toml allows. Run it on the oldest supported Python.
constraints:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && $(PYTHON) -m venv "$$scratch" && \
	"$$scratch/bin/pip" install --quiet --disable-pip-version-check --no-compile $(TORCH) --editable '.[dev,semantic]' && \
	"$$scratch/bin/pip" freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("topicwire needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@touch $@

$(DEV_INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[dev]'
	@touch $@ $(INSTALLED)

# On Linux, pip's usual PyTorch brings gigabytes of CUDA. Take the CPU build if pip has one; else uv finds the build
# that suits this machine.
$(SEMANTIC_INSTALLED): $(INSTALLED)
	$(PIP_INSTALL) '$(TORCH)+cpu' 2>/dev/null || \
	{ $(PIP_INSTALL) uv && $(BIN)/uv pip install --python $(BIN)/python --torch-backend auto '$(TORCH)'; }
	$(PIP_INSTALL) --editable '.[semantic]'
	@touch $@

$(BENCH_INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[bench]'
	@touch $@ $(INSTALLED)
