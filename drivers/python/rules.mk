# The Python package, its wheel, and the tools that build and check them.

# `make PYTHON=` leaves the package out of the tests, as does a Python before 3.11.
ifeq ($(origin PYTHON),undefined)
PYTHON := $(if $(filter 3.8.% 3.9.% 3.10.%,$(shell python3 --version 2>/dev/null)),,python3)
endif

PY_SOURCE  := drivers/python/flag_linalg
PY_PACKAGE := $(BUILD)/python/flag_linalg
PY_MODULE  := $(PY_PACKAGE)/_core.abi3.so
PY_FILES   := $(patsubst $(PY_SOURCE)/%,$(PY_PACKAGE)/%,$(wildcard $(PY_SOURCE)/*.py $(PY_SOURCE)/*.pyi \
                                                                   $(PY_SOURCE)/py.typed))
PY_OBJ     := $(BUILD)/obj/drivers/python
PY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard drivers/python/src/*.c))
VENV       := $(BUILD)/venv
CYTHON     ?= $(VENV)/bin/python -m cython

.PHONY: python wheel venv without-python

ifeq ($(PYTHON),)
python wheel venv:
	@echo "make $@ needs Python 3.11 or later: name one with PYTHON=" >&2; exit 1

# The tests would take a package that an earlier build has left.
test-programs: without-python
without-python:
	@rm -rf $(PY_PACKAGE)
else
PACKAGES += python3-dev python3-venv

python: $(PY_FILES) $(PY_MODULE) ## build the Python package, for PYTHONPATH=build/python

wheel: python venv ## write the Python package's wheel to build/wheel
	@rm -rf $(BUILD)/wheel
	@echo "  WHEEL $(BUILD)/wheel"
	@$(VENV)/bin/python -B -m pip wheel --quiet --no-build-isolation --no-deps \
	    --wheel-dir $(BUILD)/wheel ./drivers/python

venv: $(VENV)/requirements.txt ## install Cython, pytest, ruff and the like with pip, in build/venv

test-programs: python venv
test-packages: wheel
endif

$(VENV)/requirements.txt: drivers/python/requirements.txt | $(filter deps,$(MAKECMDGOALS))
	@echo "  PIP   $<"
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/python -m pip install --quiet --requirement $<
	@cp $< $@

$(PY_FILES): $(PY_PACKAGE)/%: $(PY_SOURCE)/%
	@install -D -m 644 $< $@

# pip brings its own Cython, and then nothing needs the venv.
$(PY_OBJ)/_core.c: $(PY_SOURCE)/_core.pyx $(wildcard $(PY_SOURCE)/*.pxd $(PY_SOURCE)/*.pxi) \
                   | $(if $(filter $(VENV)/%,$(CYTHON)),venv)
	@mkdir -p $(@D)
	@echo "  GEN   $@"
	@$(CYTHON) $< -o $@

$(PY_OBJ)/_core.o: $(PY_OBJ)/_core.c $(BUILD)/settings
	$(COMPILE_C)

# With the stable ABI of 3.11, one module serves every later Python. The warnings of Cython's code
# vary with its release, and stop no build.
$(PY_OBJ)/_core.o: LOCAL_FLAGS = -fvisibility=hidden -Idrivers/python/src -DPy_LIMITED_API=0x030B0000 \
    -isystem $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))') \
    -fno-plt -fno-strict-overflow -Wno-shadow -Wno-sign-compare -Wno-error
$(PY_OBJECTS): LOCAL_FLAGS := -fvisibility=hidden -fno-plt -Ivariants

# The old kind of search path comes before LD_LIBRARY_PATH, so the module takes the library beside it.
$(PY_MODULE): $(PY_OBJ)/_core.o $(PY_OBJECTS) $(PY_PACKAGE)/$(SONAME)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' $^ -lm -o $@

# The package's copy of the library looks for cuBLAS and cuSPARSE where pip puts those of CUDA 13 and 12,
# and only then in the toolkit. A PyTorch that is imported later thus gets the cuBLAS that it came with.
$(PY_PACKAGE)/$(SONAME): $(LIB_OBJECTS) flag/exports.map
	$(call LINK_LIBRARY,$(PY_LIBRARY_FLAGS))
PY_LIBRARY_FLAGS := -Wl,--strip-debug \
                    '-Wl,-rpath,$$ORIGIN/../nvidia/cu13/lib:$$ORIGIN/../nvidia/cublas/lib' \
                    '-Wl,-rpath,$$ORIGIN/../nvidia/cusparse/lib'
