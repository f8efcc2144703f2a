# What goes with an installed FLAG beside its code, and the archives.

EXTRAS := $(addprefix $(BUILD)/package/,flag.1 flag-config-version.cmake)
CMAKE_FOLDER = $(ROOT)/lib/cmake/flag
COMPLETION   = $(ROOT)/share/bash-completion/completions/flag

$(BUILD)/package/flag.1: drivers/package/man-page $(PROGRAM)
	@mkdir -p $(@D)
	@sh $< $(PROGRAM) >$@

$(BUILD)/package/flag-config-version.cmake: drivers/package/flag-config-version.cmake include/flag/types.h
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

all: $(EXTRAS)

.PHONY: install-extras uninstall-extras dist deb

install: install-extras
install-extras: all
	install -D -m 644 -t '$(ROOT)/share/man/man1' $(BUILD)/package/flag.1
	install -D -m 644 drivers/package/completion.bash '$(COMPLETION)'
	install -D -m 644 -t '$(CMAKE_FOLDER)' drivers/package/flag-config.cmake \
	    $(BUILD)/package/flag-config-version.cmake

uninstall: uninstall-extras
uninstall-extras:
	rm -f '$(ROOT)/share/man/man1/flag.1' '$(COMPLETION)' '$(CMAKE_FOLDER)/flag-config.cmake' \
	    '$(CMAKE_FOLDER)/flag-config-version.cmake'
	@rmdir '$(CMAKE_FOLDER)' 2>/dev/null || true

# In a checkout these are the files that git tracks, and in an unpacked archive all of its own.
SOURCE_TREE := Makefile README.md .ci .clang-format .clang-tidy .gitignore .ruff.toml \
               algorithms doc drivers flag include test variants
LIST_SOURCES := $(if $(wildcard .git),git ls-files -z, \
                     find $(SOURCE_TREE) -type f ! -name '*.pyc' -print0 | sort -z)

dist: ## write the source archive build/flag-VERSION.tar.gz
	@mkdir -p $(BUILD)
	$(LIST_SOURCES) | tar --null --files-from=- --transform='s|^|flag-$(VERSION)/|' --owner=0 --group=0 \
	    --numeric-owner -czf $(BUILD)/flag-$(VERSION).tar.gz.new
	mv $(BUILD)/flag-$(VERSION).tar.gz.new $(BUILD)/flag-$(VERSION).tar.gz

deb: all ## write the Debian package build/flag_VERSION_ARCHITECTURE.deb
	rm -rf $(BUILD)/package/root
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/package/root PREFIX=/usr
	sh drivers/package/deb $(BUILD)/package/root $(VERSION) $(BUILD)
