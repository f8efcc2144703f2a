# The tests: every test_*.c is a cmocka program, and test/run runs them.

TEST_SOURCES  := $(sort $(shell find test -name 'test_*.c'))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/test/%,$(notdir $(TEST_SOURCES)))
TEST_SUPPORT  := $(BUILD)/obj/test/support.a

TEST_SUPPORT_SOURCES := $(wildcard test/support/*.c test/support/*/*.c)
TEST_LIBS := -lcmocka -ldl -lm -pthread
ifneq ($(NVCC),)
TEST_SUPPORT_SOURCES += $(wildcard test/support/*/*.cu)
TEST_LIBS += $(CUDA_LDFLAGS) -lcudart -lstdc++
endif

# The programs find their libraries by relative paths, after LD_LIBRARY_PATH. With the copy of
# cmocka beside them, a build folder runs on any machine.
TEST_LDFLAGS := -Wl,--as-needed,--enable-new-dtags '-Wl,-rpath,$$ORIGIN:$$ORIGIN/../lib'
TEST_SUBJECT := -L$(BUILD)/lib -lflag

COMPUTE_SANITIZER = $(if $(NVCC),$(CUDA_HOME)/bin/compute-sanitizer --error-exitcode 1,\
                         $(error this needs the CUDA toolkit and a GPU))

# racecheck reports hazards within these kernels of cuBLAS and cuSPARSE, in their own shared memory.
VENDOR_HAZARDS := (syr|her)2k_._c?f32.*_cublas|csrmv_v3_kernel

.PHONY: test test-programs test-kernels test-lapack test-packages

test: test-programs ## run the tests on the host backend, and on the GPU if there is one
	@test/run --build $(BUILD) $(TESTFLAGS)

test-programs: all examples $(TEST_PROGRAMS) ## build the tests without running them

test-programs: $(BUILD)/test/test_python
$(BUILD)/test/test_python: test/support/test_python
	@install -D $< $@

TOURS := $(filter $(BUILD)/test/test_tour_%,$(TEST_PROGRAMS))
SANITIZE_TOURS = printf '%s\n' $(TOURS) | FLAG_BACKEND=cuda xargs -n 1 $(COMPUTE_SANITIZER)

test-kernels: $(TOURS) ## run compute-sanitizer's memcheck, synccheck and racecheck on every kernel
	$(SANITIZE_TOURS) --tool memcheck --report-api-errors no
	$(SANITIZE_TOURS) --tool synccheck
	$(SANITIZE_TOURS) --tool racecheck --kernel-name-exclude 'regex=$(VENDOR_HAZARDS)'

test-lapack: all ## run LAPACK's own tests through the drop-in, which takes minutes
	@test/lapack $(BUILD) sdcz stock blocked sep sg svd
	@test/lapack $(BUILD) sz sep-blocked sg-blocked svd-blocked

test-packages: ## build, install and try a clone, a source archive, a Debian package and the wheel
	@test/packages $(if $(PYTHON),$(PYTHON) $(abspath $(BUILD))/wheel/*.whl)

PACKAGES += liblapack-test libblas3 cmake dpkg-dev git groff-base
$(BUILD)/test/test_lapack $(BUILD)/test/test_lapack_next: | $(DROP_IN)
$(BUILD)/test/test_lapack: TEST_LIBS += -lflag_lapack
$(BUILD)/test/test_lapack_linear: TEST_LIBS += -lflag_lapack
$(BUILD)/test/test_lapack_linear $(BUILD)/test/test_lapack_spectral: | $(DROP_IN)

$(TEST_SUPPORT): $(patsubst %,$(BUILD)/obj/%.o,$(basename $(TEST_SUPPORT_SOURCES)))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/test/libcmocka.so.0: $(BUILD)/settings
	@mkdir -p $(@D)
	@cp -L "$$($(CC) -print-file-name=libcmocka.so)" $@

$(BUILD)/obj/test/%.o: LOCAL_FLAGS = -Itest $(PROGRAM_HEADERS)

# The programs lie in one folder, so their names must differ.
test_object = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter %/$(notdir $1).c,$(TEST_SOURCES)))
$(foreach program,$(TEST_PROGRAMS),$(eval $(program): $(call test_object,$(program))))

$(TEST_PROGRAMS): $(TEST_SUPPORT) | $(LIBRARY) $(BUILD)/test/libcmocka.so.0
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) $(call test_object,$@) $(TEST_SUPPORT) \
	    $(TEST_SUBJECT) $(TEST_LIBS) -o $@

# These hold the library's objects, so that the linker can put support/runtime/allocator.c in between.
TEST_WRAPPED := flag_heap_allocate flag_heap_release \
                $(if $(NVCC),cudaMalloc cudaHostAlloc cudaMallocFromPoolAsync \
                             cudaFree cudaFreeHost cudaFreeAsync)
ALLOCATION_TESTS := $(addprefix $(BUILD)/test/test_,allocation allocation_calls)
$(ALLOCATION_TESTS): $(LIB_OBJECTS)
$(ALLOCATION_TESTS): TEST_SUBJECT := $(LIB_OBJECTS) $(LIB_LIBS) -Wl,--gc-sections \
                                     $(TEST_WRAPPED:%=-Wl,--wrap=%)

# So do these, which reach into the plan and put a simulator in the backend's place.
SIMULATED_TESTS := $(addprefix $(BUILD)/test/test_,lanes across_steps collect)
$(SIMULATED_TESTS): $(LIB_OBJECTS)
$(SIMULATED_TESTS): TEST_SUBJECT := $(LIB_OBJECTS) $(LIB_LIBS) -Wl,--gc-sections

# This one asks which views overlap.
$(BUILD)/test/test_batch_layouts: $(BUILD)/obj/flag/schedule/overlap.o
$(BUILD)/test/test_batch_layouts: TEST_SUBJECT += $(BUILD)/obj/flag/schedule/overlap.o

# This one shows the reader of cgroups a made-up /proc.
$(BUILD)/test/test_quota: $(BUILD)/obj/flag/core/quota.o
$(BUILD)/test/test_quota: TEST_SUBJECT += $(BUILD)/obj/flag/core/quota.o

# This one reads the traits of the kinds of operations.
$(BUILD)/test/test_kinds: $(BUILD)/obj/flag/backend/kind.o
$(BUILD)/test/test_kinds: TEST_SUBJECT += $(BUILD)/obj/flag/backend/kind.o

$(BUILD)/test/test_threads: private TEST_LIBS += -fopenmp
$(call test_object,test_threads): LOCAL_FLAGS += -fopenmp

# The FLAME/C code in test/flame, once on FLAG and once on libflame. That is linked statically, so
# the comparison also runs on a machine without it.
FLAME_SOURCES := $(wildcard test/flame/*.c)
FLAME_OBJECTS := $(FLAME_SOURCES:%.c=$(BUILD)/obj/%.o)
$(FLAME_OBJECTS): LOCAL_FLAGS := -Iinclude/flag/flame

$(BUILD)/test/flame-on-flag.so: $(FLAME_OBJECTS) | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) -shared $^ -L$(BUILD)/lib -lflag -o $@

$(BUILD)/test/flame-on-libflame.so: $(wildcard test/flame/*.[ch]) $(BUILD)/settings
	@mkdir -p $(@D)
	@echo "  CC    $@"
	@$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -shared -Wl,--exclude-libs,ALL \
	    $(FLAME_SOURCES) -l:libflame.a -l:libblis.a -lm -fopenmp -o $@

$(BUILD)/test/test_flame $(BUILD)/test/test_flame_ut: \
    | $(BUILD)/test/flame-on-flag.so $(BUILD)/test/flame-on-libflame.so

# NLopt is the peer of SLSQP, and has no static archive.
$(BUILD)/test/libnlopt.so.0: $(NLOPT)
	@install -D -m 644 $< $@

$(BUILD)/test/test_slsqp: | $(BUILD)/test/libnlopt.so.0
$(BUILD)/test/test_slsqp: TEST_LIBS += -lnlopt

# GLPK is the peer of the simplex method, and is linked statically for the same reason.
PACKAGES += libglpk-dev libgmp-dev libltdl-dev libsuitesparse-dev
$(BUILD)/test/test_simplex: TEST_LIBS += -l:libglpk.a -l:libamd.a -l:libcolamd.a \
                                         -l:libsuitesparseconfig.a -l:libgmp.a -l:libltdl.a -lz -lm
