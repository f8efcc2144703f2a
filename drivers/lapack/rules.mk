# libflag_lapack.so: LAPACK's entry points on FLAG's public calls.

DROP_IN := $(BUILD)/lib/libflag_lapack.so
DROP_IN_SONAME := libflag_lapack.so.0
DROP_IN_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard drivers/lapack/*.c))

$(DROP_IN_OBJECTS): LOCAL_FLAGS := -fvisibility=hidden -DDROP_IN_SONAME='"$(DROP_IN_SONAME)"'

$(DROP_IN).$(VERSION): $(DROP_IN_OBJECTS) | $(LIBRARY)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(DROP_IN_SONAME),-z,nodelete $^ \
	    -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN' -lflag -ldl -lm -pthread -o $@

$(DROP_IN): $(DROP_IN).$(VERSION)
	@ln -sf $(<F) $@.0
	@ln -sf $(@F).0 $@

all: $(DROP_IN)
