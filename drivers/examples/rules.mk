# The numbered examples. Each is one file that needs the public headers and the library alone.

EXAMPLE_SOURCES := $(wildcard drivers/examples/*.c)
EXAMPLES := $(EXAMPLE_SOURCES:drivers/%.c=$(BUILD)/%)

$(BUILD)/obj/drivers/examples/%_flame.o: LOCAL_FLAGS := -Iinclude/flag/flame

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/drivers/%.o | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lflag -o $@

.PHONY: examples
examples: $(EXAMPLES) ## build the programs of drivers/examples into build/examples
