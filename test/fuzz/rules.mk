# libFuzzer on the readers of files, in a build of its own by clang with the sanitizers.

FUZZ_SECONDS ?= 60
FUZZ_FLAGS   := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_WRAPPED := _Exit malloc calloc realloc free flag_heap_total flag_heap_available
FUZZ_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,test/fuzz/readers \
                $(addprefix drivers/program/core/,lines list program text) \
                $(addprefix drivers/program/matrices/,array delimited entry labels npy rows) \
                $(addprefix drivers/program/tune/,journal parameter) \
                $(basename $(wildcard drivers/program/csv/*.c drivers/program/mps/*.c)))

.PHONY: fuzz
fuzz: ## fuzz each reader of files for FUZZ_SECONDS (60), with clang's libFuzzer
	@sh .ci/deps clang libclang-rt-dev
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang NVCC= CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/readers
	@test/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS)

# An ordinary build compiles the target too, which keeps it in step with the readers.
test-programs: $(BUILD)/obj/test/fuzz/readers.o

$(BUILD)/readers: $(FUZZ_OBJECTS) $(LIB_OBJECTS)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -fsanitize-link-c++-runtime $^ \
	    $(FUZZ_WRAPPED:%=-Wl,--wrap=%) -Wl,--gc-sections \
	    $(JSON_LIBS) $(CSV_LIBS) $(subst -fopenmp,-l:libgomp.so.1,$(LIB_LIBS)) -o $@
