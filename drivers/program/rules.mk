# The flag program, the driver of each variant, and the plugin with the GPU peers.

PROGRAM := $(BUILD)/bin/flag
PLUGIN  := $(if $(NVCC),$(BUILD)/lib/flag/peers-cuda.so)
NLOPT   := $(BUILD)/lib/flag/nlopt.so

VARIANT_DRIVERS := $(addprefix $(BUILD)/drivers/,$(shell \
                   sed -En 's/^ *(BLK|UNB)."[^"]*", *([^ ,]+),.*/\2/p' variants/variants.h))
VARIANT_OBJECTS := $(filter $(BUILD)/obj/variants/%,$(LIB_OBJECTS))
VARIANT_ARCHIVE := $(BUILD)/obj/variants.a

PROGRAM_OBJ     := $(BUILD)/obj/drivers/program
PROGRAM_HEADERS := -Idrivers/program -Iflag -Ivariants
PROGRAM_SOURCES := $(wildcard drivers/program/*.c drivers/program/*/*.c drivers/program/tune/*/*.c)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/obj/%.o)
PLUGIN_OBJECTS  := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard drivers/program/peers/cuda/*.c))

# Linked statically, so that the program needs no package that the library does not.
JSON_LIBS := -l:libjansson.a
CSV_LIBS  := -l:libcsv.a
FILE_LIBS := -l:libunistring.a -l:libz.a

PACKAGES += gnuplot-nox libcsv-dev libnlopt-dev

$(PROGRAM_OBJECTS) $(PLUGIN_OBJECTS): LOCAL_FLAGS := -fvisibility=hidden $(PROGRAM_HEADERS)

# The list declares each variant, so the compiler holds the definition against its line.
$(VARIANT_OBJECTS): LOCAL_FLAGS += -include variants/variants.h

# Linked after the library, this supplies the listed variants that the library does not export.
$(VARIANT_ARCHIVE): $(VARIANT_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# NLopt has no static archive. The program carries a copy, which it loads on demand.
$(NLOPT): $(PROGRAM_OBJ)/core/nlopt_calls.o
	@install -D -m 644 "$$($(CC) -print-file-name=libnlopt.so)" $@

# The library reads and writes its files in the same way, but does not export how.
FILE_OBJECTS := $(patsubst %,$(BUILD)/obj/flag/io/%.o,atomic_file lines encoding number)

$(PROGRAM): $(PROGRAM_OBJECTS) $(FILE_OBJECTS) $(LIBRARY) $(VARIANT_ARCHIVE) | $(NLOPT)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(PROGRAM_OBJECTS) $(FILE_OBJECTS) -L$(BUILD)/lib \
	    -Wl,-rpath,'$$ORIGIN/../lib' -lflag $(VARIANT_ARCHIVE) $(JSON_LIBS) $(CSV_LIBS) $(FILE_LIBS) \
	    -ldl -lm -o $@

# The program knows from the name of the link which variant to run.
$(VARIANT_DRIVERS): | $(PROGRAM)
	@mkdir -p $(@D)
	@ln -sf ../bin/flag $@

$(BUILD)/lib/flag/peers-cuda.so: $(PLUGIN_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared $(PLUGIN_OBJECTS) -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/..' \
	    -lflag $(CUDA_LDFLAGS) -lcusolver -lcusparse -lcublas -lcudart -o $@

# The tests' tables of variants are made from the list too.
$(patsubst %,$(BUILD)/obj/test/support/factor/%.o,cholesky lu qr): $(VARIANT_ARCHIVE)
$(BUILD)/test/test_%: TEST_LIBS += $(VARIANT_ARCHIVE)

# The tests of the program read its JSON.
$(BUILD)/test/test_%: TEST_LIBS += $(JSON_LIBS)

# This one runs the tuner's search.
SEARCH_OBJECTS := $(patsubst %,$(PROGRAM_OBJ)/%.o,core/program core/nlopt_calls \
                  $(addprefix tune/,search methods bandit pattern nlopt))
$(BUILD)/test/test_search: $(SEARCH_OBJECTS) | $(NLOPT)
$(BUILD)/test/test_search: TEST_LIBS += $(SEARCH_OBJECTS) -lflag -ldl -lm

all: $(PROGRAM) $(VARIANT_DRIVERS) $(PLUGIN)

.PHONY: run
run: all ## build, then time and check the Cholesky variants under each strategy
	@$(PROGRAM) run chol

.PHONY: paper
paper: all ## repeat the papers' experiments, with CSV files and plots in build/paper
	@drivers/paper measure $(BUILD) $(BUILD)/paper
	@drivers/paper band $(BUILD) $(BUILD)/paper
	@drivers/paper plot $(BUILD) $(BUILD)/paper
