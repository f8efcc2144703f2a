# The numbered examples. Each is one file that needs the public headers and the library alone.

EXAMPLE_SOURCES := $(wildcard drivers/examples/*.c $(if $(NVCC),drivers/examples/*.cu))
EXAMPLES := $(patsubst drivers/%,$(BUILD)/%,$(basename $(EXAMPLE_SOURCES)))

$(BUILD)/obj/drivers/examples/%_flame.o: LOCAL_FLAGS := -Iinclude/flag/flame
$(BUILD)/examples/%_cuda: EXAMPLE_LIBS := $(CUDA_LDFLAGS) -lcudart -lstdc++

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/drivers/%.o | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lflag \
	    $(EXAMPLE_LIBS) -o $@

.PHONY: examples
examples: $(EXAMPLES) ## build the programs of drivers/examples into build/examples
