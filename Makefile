PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
EXTRAS ?= mpich,test
# nproc counts the cores that this process may use; macOS has only getconf.
RANKS ?= $(shell env -u OMP_NUM_THREADS nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CONFIG ?= configs/showcase.toml

comma = ,
INSTALLED = $(VENV)/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: run test test-slow test-openmpi test-slurm gpu benchmarks lint reference

# Under a launcher the root writes to a pipe, so tell it when there is a terminal behind that.
run: $(INSTALLED)
	@if [ -t 1 ]; then export TTY_COMPATIBLE=1; fi; \
	$(BIN)/mpiexec -n $(RANKS) $(BIN)/stratcal run $(CONFIG) $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow $(ARGS)

# Needs Debian's openmpi-bin.
test-openmpi: $(INSTALLED)
	$(BIN)/pytest --launcher=openmpi -m 'mpi and not slow and not slurm' $(ARGS)

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# ARGS=--launcher=openmpi also needs openmpi-bin and libpmix-dev.
test-slurm: $(INSTALLED)
	$(BIN)/pytest -m slurm tests/jobs $(ARGS)

# Needs an NVIDIA card, and a driver for CUDA 13.
gpu: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[cuda]'
	$(BIN)/python benchmarks/gpu.py $(ARGS)

# docs/performance.md has its options.
benchmarks: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python benchmarks/all.py $(ARGS)

lint: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(INSTALLED)
	$(BIN)/python docs/make_reference.py

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("stratcal needs Python 3.11 or later; name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --editable '.[$(EXTRAS)]'
	touch $@
