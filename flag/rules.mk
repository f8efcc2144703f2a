# libflag.so: the runtime, its backends, the variants and the algorithms.

LIB_SOURCES := $(sort $(shell find flag variants algorithms -name '*.c' -o -name '*.cu'))
ifeq ($(NVCC),)
LIB_SOURCES := $(filter-out flag/cuda/%,$(LIB_SOURCES))
else
# CUDA's runtime is small, and loads the driver on demand. FLAG loads cuBLAS in the same way.
LIB_CUDA_LIBS := $(CUDA_LDFLAGS) -lcudart_static -l:libsupc++.a -static-libgcc -ldl -lrt
endif
LIB_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(basename $(LIB_SOURCES)))

# libflame and BLIS are linked statically and hidden, so that their LAPACK and BLAS symbols cannot
# clash with the user's. So is KLU, with the parts of SuiteSparse that it needs. For the wrapper, see
# flag/host/blas/blis_cpu.c.
LIB_LIBS := -l:libflame.a -l:libblis.a -Wl,--wrap=bli_cpuid_query_id -l:libunistring.a \
            $(patsubst %,-l:lib%.a,klu btf amd colamd suitesparseconfig) \
            -lz -lm -fopenmp -pthread $(LIB_CUDA_LIBS)

PACKAGES += libunistring-dev libsuitesparse-dev

# A variant sees the public headers alone.
$(LIB_OBJECTS): LOCAL_FLAGS := -fvisibility=hidden -Iflag
$(filter $(BUILD)/obj/variants/%,$(LIB_OBJECTS)): LOCAL_FLAGS := -fvisibility=hidden
$(filter $(BUILD)/obj/algorithms/%,$(LIB_OBJECTS)): LOCAL_FLAGS += -Ialgorithms -Ivariants

# One file needs wgmma, and so sm_90a in place of sm_90. Its code runs on the same cards.
SM_90  := -gencode=arch=compute_90,code=sm_90
SM_90A := -gencode=arch=compute_90a,code=sm_90a
PTX_90 := -gencode=arch=compute_90,code=compute_90
$(BUILD)/obj/flag/cuda/blas/product_split.o: CUDA_FLAGS := \
    $(patsubst $(SM_90),$(SM_90A),$(patsubst -arch=sm_90,$(SM_90) $(PTX_90),$(CUDA_FLAGS)))

# $(call LINK_LIBRARY,further flags)
define LINK_LIBRARY
@mkdir -p $(@D)
@echo "  LINK  $@"
@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=flag/exports.map \
    -Wl,--exclude-libs,ALL -Wl,-Bsymbolic-functions -Wl,--gc-sections $1 \
    $(LIB_OBJECTS) $(LIB_LIBS) -o $@
endef

$(LIBRARY).$(VERSION): $(LIB_OBJECTS) flag/exports.map
	$(call LINK_LIBRARY)

$(LIBRARY): $(LIBRARY).$(VERSION)
	@ln -sf $(<F) $(@D)/$(SONAME)
	@ln -sf $(SONAME) $@
