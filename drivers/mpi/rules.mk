# libflag_mpi.so, its engines, the flag-mpi program and the example. All of it is optional.

# MPI and ScaLAPACK are used when they are found, or when `deps` is about to install them.
# `make MPICC=` leaves everything out, and `make SCALAPACK=` that engine.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
MPICC     ?= mpicc
SCALAPACK ?= -lscalapack-openmpi
endif
ifeq ($(origin MPICC),undefined)
MPICC := $(shell mpicc -E -include mpi.h -x c /dev/null >/dev/null 2>&1 && echo mpicc)
endif
ifeq ($(origin SCALAPACK),undefined)
SCALAPACK := $(filter /%,$(shell $(CC) -print-file-name=libscalapack-openmpi.so))
endif

# The folder with cuSOLVERMp's include and lib: the one that `make cusolvermp` fetches, unless it is
# set. Other build folders share the copy in the default one. Releases after 0.8 need NCCL 2.29.
CUSOLVERMP_PACKAGE ?= nvidia-cusolvermp-cu13==0.8.0.3126
NCCL_PACKAGE       ?= nvidia-nccl-cu13==2.28.9
FETCHED := $(BUILD)/cusolvermp/nvidia/cu13
ifneq ($(filter cusolvermp,$(MAKECMDGOALS)),)
CUSOLVERMP ?= $(FETCHED)
endif
CUSOLVERMP ?= $(firstword $(wildcard $(FETCHED) build/cusolvermp/nvidia/cu13))

MPI_LIBRARY := $(BUILD)/lib/libflag_mpi.so
MPI_SONAME  := libflag_mpi.so.0
MPI_PROGRAM := $(BUILD)/bin/flag-mpi
MPI_EXAMPLE := $(BUILD)/examples/mpi_solve
MPI_WORKER  := $(BUILD)/test/mpi-worker
MPI_ENGINES := $(if $(SCALAPACK),scalapack) $(if $(and $(NVCC),$(CUSOLVERMP)),cusolvermp)

.PHONY: cusolvermp install-mpi uninstall-mpi

cusolvermp: ## fetch cuSOLVERMp with pip, and build the GPU engine of libflag_mpi
	@$(if $(and $(NVCC),$(MPICC)),,echo "cuSOLVERMp is left out: it needs nvcc and MPI")

ifneq ($(MPICC),)
PACKAGES += libopenmpi-dev openmpi-bin libscalapack-openmpi-dev \
            $(if $(and $(NVCC),$(filter cusolvermp,$(MAKECMDGOALS))),python3-pip)

# Recipes expand these, so after `deps` has run.
MPI_CFLAGS = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
MPI_LIBS   = $(filter -L% -l% -W%,$(shell $(MPICC) -show))

MPI_OBJ := $(BUILD)/obj/drivers/mpi
MPI_LIB_OBJECTS     := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard drivers/mpi/*.c))
MPI_PROGRAM_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard drivers/mpi/program/*.c))
MPI_WORKER_OBJECTS  := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(TEST_SOURCES), \
                       $(wildcard test/drivers/mpi/*.c)))

MPI_FLAGS = -fvisibility=hidden $(MPI_CFLAGS) $(INNER_FLAGS)
$(MPI_OBJ)/%.o: LOCAL_FLAGS = $(MPI_FLAGS)
$(MPI_WORKER_OBJECTS): LOCAL_FLAGS = $(MPI_FLAGS) -Idrivers/mpi
$(MPI_OBJ)/engines/%.o: INNER_FLAGS = -Idrivers/mpi
$(MPI_OBJ)/program/%.o: INNER_FLAGS = -Idrivers/program

$(MPI_LIBRARY).$(VERSION): $(MPI_LIB_OBJECTS) flag/exports.map | $(LIBRARY)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(MPI_SONAME) \
	    -Wl,--version-script=flag/exports.map $(MPI_LIB_OBJECTS) -L$(BUILD)/lib \
	    -Wl,-rpath,'$$ORIGIN' -lflag $(MPI_LIBS) -ldl -lm -o $@

$(MPI_LIBRARY): $(MPI_LIBRARY).$(VERSION)
	@ln -sf $(<F) $(@D)/$(MPI_SONAME)
	@ln -sf $(MPI_SONAME) $@

$(BUILD)/lib/flag/mpi-%.so: $(MPI_OBJ)/engines/%.o $(MPI_OBJ)/report.o | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/..' -lflag \
	    $(ENGINE_LIBS) $(MPI_LIBS) -o $@

$(BUILD)/lib/flag/mpi-scalapack.so: ENGINE_LIBS = $(SCALAPACK)

ifneq ($(filter cusolvermp,$(MPI_ENGINES)),)
# pip puts NCCL beside cuSOLVERMp, if the system has none.
SYSTEM_NCCL = $(wildcard $(CUDA_HOME)/include/nccl.h /usr/include/nccl.h)
MP_FOLDERS  = $(abspath $(CUSOLVERMP) $(if $(SYSTEM_NCCL),,$(CUSOLVERMP)/../nccl))

$(FETCHED)/include/cusolverMp.h: | $(filter deps,$(MAKECMDGOALS))
	@echo "  PIP   $(CUSOLVERMP_PACKAGE)"
	@rm -rf $(BUILD)/cusolvermp
	@PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --only-binary=:all: \
	    --target $(BUILD)/cusolvermp '$(CUSOLVERMP_PACKAGE)' $(if $(SYSTEM_NCCL),,'$(NCCL_PACKAGE)')

# The header of an old release may not even compile, so this reads the version from its text.
$(MPI_OBJ)/engines/cusolvermp.o: drivers/mpi/engines/cusolvermp.c $(BUILD)/settings \
                                 $(CUSOLVERMP)/include/cusolverMp.h
	@if grep -Ec 'define CUSOLVERMP_VER_(MAJOR +0|MINOR +[0-6])\b' \
	    '$(CUSOLVERMP)/include/cusolverMp.h' | grep -qx 2; then \
	    echo "FLAG needs cuSOLVERMp 0.7 or later, and $(CUSOLVERMP) holds an older one." \
	         "Without CUSOLVERMP, make cusolvermp fetches one that serves." >&2; exit 1; fi
	$(COMPILE_C)
$(MPI_OBJ)/engines/cusolvermp.o: INNER_FLAGS = -Idrivers/mpi $(MP_FOLDERS:%=-isystem %/include)

# The plugin names what cuSOLVERMp needs of the toolkit, so that its own search path finds them.
$(BUILD)/lib/flag/mpi-cusolvermp.so: ENGINE_LIBS = \
    $(foreach folder,$(MP_FOLDERS),-L$(folder)/lib -Wl,-rpath,$(folder)/lib) $(CUDA_LDFLAGS) \
    -Wl,--enable-new-dtags,--no-as-needed -l:libcusolverMp.so.0 -l:libnccl.so.2 -lcusolver \
    -lcusparse -lcublas -lcublasLt -lnvJitLink -lcudart

cusolvermp: $(BUILD)/lib/flag/mpi-cusolvermp.so
endif

$(MPI_PROGRAM): $(MPI_PROGRAM_OBJECTS) $(patsubst %,$(PROGRAM_OBJ)/core/%.o,arguments list program)
$(MPI_EXAMPLE): $(MPI_OBJ)/examples/solve.o
$(MPI_WORKER): $(MPI_WORKER_OBJECTS)
$(MPI_PROGRAM) $(MPI_EXAMPLE) $(MPI_WORKER): | $(MPI_LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lflag_mpi -lflag \
	    $(MPI_LIBS) -lm -o $@

.PHONY: mpi
mpi: $(MPI_LIBRARY) $(MPI_PROGRAM) ## build libflag_mpi, its engines and flag-mpi
mpi: $(MPI_ENGINES:%=$(BUILD)/lib/flag/mpi-%.so)
all: mpi
examples: $(MPI_EXAMPLE)
test-programs: $(MPI_WORKER)
endif

MPI_PC = 'Requires: flag = $(VERSION)' 'Libs: -L$${libdir} -lflag_mpi'

define INSTALL_MPI
install -d '$(ROOT)/bin' '$(ROOT)/include' '$(ROOT)/lib/flag' '$(ROOT)/lib/pkgconfig'
install -m 644 include/flag_mpi.h '$(ROOT)/include'
install -m 755 $(MPI_PROGRAM) '$(ROOT)/bin'
install -m 644 $(MPI_LIBRARY).$(VERSION) '$(ROOT)/lib'
ln -sf libflag_mpi.so.$(VERSION) '$(ROOT)/lib/$(MPI_SONAME)'
ln -sf $(MPI_SONAME) '$(ROOT)/lib/libflag_mpi.so'
find '$(BUILD)/lib/flag' -name 'mpi-*.so' -exec install -m 644 -t '$(ROOT)/lib/flag' {} +
$(call INSTALL_PC,flag-mpi,FLAG for MPI,Dense linear algebra on several GPUs and nodes,$(MPI_PC))
endef

install: install-mpi
install-mpi: all
	$(if $(shell test -e '$(MPI_PROGRAM)' && echo built),$(INSTALL_MPI))

uninstall: uninstall-mpi
uninstall-mpi:
	rm -f $(patsubst %,'$(ROOT)/%',bin/flag-mpi include/flag_mpi.h lib/pkgconfig/flag-mpi.pc)
	rm -f $(patsubst %,'$(ROOT)/lib/%',libflag_mpi.so $(MPI_SONAME) libflag_mpi.so.$(VERSION) \
	    flag/mpi-scalapack.so flag/mpi-cusolvermp.so)
