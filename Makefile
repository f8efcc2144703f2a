# Everything is built under $(BUILD). `make help` lists the targets.

BUILD  ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

# CUDA is used when nvcc is found. `make NVCC=` builds the host backend alone.
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
NVCCFLAGS ?= -O3 -Xfatbin=-compress-all

# Native code for Ampere and Ada, for Hopper and, where nvcc knows it, for Blackwell. The driver
# compiles Hopper's PTX for any other card.
BLACKWELL := $(filter sm_100 sm_120,$(if $(NVCC),$(shell $(NVCC) --list-gpu-code)))
CUDA_ARCHS ?= -gencode=arch=compute_80,code=sm_80 \
              $(foreach code,sm_90 $(BLACKWELL) compute_90,-gencode=arch=compute_90,code=$(code))

VERSION := $(shell sed -n 's/.*define FLAG_VERSION "\(.*\)"/\1/p' include/flag/types.h)
SONAME  := libflag.so.0
LIBRARY := $(BUILD)/lib/libflag.so

WARNINGS := -Wall -Wextra $(WERROR)
C_FLAGS  := -std=c11 -D_GNU_SOURCE -Iinclude $(WARNINGS) -Wshadow -Wstrict-prototypes
ifneq ($(NVCC),)
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
CUDA_LDFLAGS := -L$(CUDA_HOME)/lib64 -Wl,-rpath,$(CUDA_HOME)/lib64
C_FLAGS += -DFLAG_WITH_CUDA -isystem $(CUDA_HOME)/include
CUDA_FLAGS := -std=c++17 -Iinclude $(CUDA_ARCHS) $(addprefix -Xcompiler=,-fPIC $(WARNINGS)) \
              $(if $(WERROR),-Werror=all-warnings)
endif

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all deps install uninstall clean help FORCE

# Objects depend on this record of the settings, so that a change of compiler or flags rebuilds them.
SETTINGS := $(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(NVCC) $(CUDA_FLAGS) $(NVCCFLAGS)
$(BUILD)/settings: FORCE | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo '$(SETTINGS)' | cmp -s - $@ || echo '$(SETTINGS)' >$@

define COMPILE_C
@mkdir -p $(@D)
@echo "  CC    $<"
@$(CC) $(C_FLAGS) $(LOCAL_FLAGS) -fPIC $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
endef

$(BUILD)/obj/%.o: %.c $(BUILD)/settings
	$(COMPILE_C)

$(BUILD)/obj/%.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	@echo "  NVCC  $<"
	@$(NVCC) $(CUDA_FLAGS) $(addprefix -Xcompiler=,$(LOCAL_FLAGS)) $(NVCCFLAGS) -MMD -MP -c $< -o $@

# What `make deps` installs; the rules below add to it. LAPACK is the peer on the host, and the tests
# build a locale with a decimal comma.
PACKAGES := gcc libc6-dev $(if $(NVCC),g++) pkg-config libblis-dev libflame-dev zlib1g-dev \
            libjansson-dev libcmocka-dev liblapack3 locales

include flag/rules.mk
include drivers/program/rules.mk
include drivers/lapack/rules.mk
include drivers/examples/rules.mk
include drivers/python/rules.mk
include test/rules.mk
include test/fuzz/rules.mk
-include drivers/mpi/rules.mk
include drivers/package/rules.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

all: $(LIBRARY) ## build the library, the flag program and the per-variant drivers

deps: ## install the Debian or Ubuntu packages that are missing
	@sh .ci/deps $(PACKAGES)

# The installed tree has the layout of the build tree, in which files find each other by relative
# paths.
ROOT = $(DESTDIR)$(PREFIX)

HEADERS := $(wildcard include/flag.h include/flag/*.h include/flag/flame/*.h)

# For `flag try`.
all: $(addprefix $(BUILD)/,$(HEADERS))

$(BUILD)/include/%.h: include/%.h
	@install -D -m 644 $< $@

# $(call INSTALL_PC,file name,name,description,further quoted lines)
define INSTALL_PC
@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$${prefix}/lib' 'includedir=$${prefix}/include' '' \
    'Name: $2' 'Description: $3' 'Version: $(VERSION)' $4 >'$(ROOT)/lib/pkgconfig/$1.pc'
@chmod 644 '$(ROOT)/lib/pkgconfig/$1.pc'
endef
FLAG_PC  = 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -Wl,-rpath,$${libdir} -lflag'
FLAME_PC = 'Requires: flag = $(VERSION)' 'Cflags: -I$${includedir}/flag/flame' 'Libs: -lm'

install: all ## install the headers, the libraries, the program and their package files under PREFIX
	install -d '$(ROOT)/bin' '$(ROOT)/include/flag/flame' '$(ROOT)/lib/pkgconfig'
	install -m 644 include/flag.h '$(ROOT)/include'
	install -m 644 include/flag/*.h '$(ROOT)/include/flag'
	install -m 644 include/flag/flame/*.h '$(ROOT)/include/flag/flame'
	install -m 755 $(PROGRAM) '$(ROOT)/bin'
	install -m 644 $(LIBRARY).$(VERSION) $(DROP_IN).$(VERSION) '$(ROOT)/lib'
	cp -P $(foreach link,$(LIBRARY) $(DROP_IN),$(link) $(link).0) '$(ROOT)/lib'
	install -D -m 644 -t '$(ROOT)/lib/flag' $(NLOPT) $(PLUGIN)
	$(call INSTALL_PC,flag,FLAG,Dense linear algebra on NVIDIA GPUs in the FLAME style,$(FLAG_PC))
	$(call INSTALL_PC,flag-flame,FLAG for FLAME/C,A FLAME.h that runs FLAME/C code on FLAG,$(FLAME_PC))
	$(if $(filter /usr /usr/local,$(ROOT)),-ldconfig)

uninstall: ## remove what install put under PREFIX
	rm -f $(patsubst %,'$(ROOT)/%',bin/flag $(HEADERS))
	rm -f $(patsubst %,'$(ROOT)/lib/%',$(foreach name,libflag.so libflag_lapack.so,$(name) $(name).0 \
	    $(name).$(VERSION)) \
	    flag/nlopt.so flag/peers-cuda.so pkgconfig/flag.pc pkgconfig/flag-flame.pc)
	@rmdir $(patsubst %,'$(ROOT)/%',include/flag/flame include/flag lib/flag) 2>/dev/null || true

clean: ## remove everything that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 14
