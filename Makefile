# Installs limen for C and C++ on Linux, with its program:   make install PREFIX=/opt/limen
# It needs only cargo and a C compiler. CMakeLists.txt does the same on any system.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
CARGO_TARGET_DIR ?= target

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# No release breaks the ABI, so this never changes.
ABI := 1
BUILT := $(CARGO_TARGET_DIR)/release
PACKAGING := bindings/c/packaging
SYSTEM_LIBS := -lm -lpthread -ldl
absolute = $(if $(filter /%,$(firstword $1)),$1,$(CURDIR)/$1)
prefix := $(call absolute,$(PREFIX))
libdir := $(call absolute,$(LIBDIR))
FILL := sed -e 's|@PREFIX@|$(prefix)|' -e 's|@LIBDIR@|$(libdir)|' -e 's|@INCLUDEDIR@|$(prefix)/include|' \
            -e 's|@VERSION@|$(VERSION)|' -e 's|@SYSTEM_LIBS@|$(SYSTEM_LIBS)|' -e 's|@STATIC@|liblimen.a|' \
            -e 's|@SHARED@|liblimen.so.$(ABI)|' -e 's|@LINK_PROPERTY@|IMPORTED_SONAME liblimen.so.$(ABI)|'
to := $(DESTDIR)$(prefix)
to_lib := $(DESTDIR)$(libdir)

.PHONY: all install uninstall

# Cargo's own shared library has no SONAME, so that programs can link to it where it lies. The one to install is
# linked from the static library.
all:
	$(CARGO) build --release --locked --target-dir "$(CARGO_TARGET_DIR)"
	$(CC) -shared $(LDFLAGS) -o "$(BUILT)/liblimen.so.$(ABI)" -Wl,-soname,liblimen.so.$(ABI) \
	    -Wl,--version-script=$(PACKAGING)/exports.map -Wl,--gc-sections,-z,nodelete,-z,noexecstack,--strip-debug \
	    -Wl,--whole-archive "$(BUILT)/liblimen.a" -Wl,--no-whole-archive $(SYSTEM_LIBS)

install: all
	install -d "$(to)/bin" "$(to)/include" "$(to_lib)/pkgconfig" "$(to_lib)/cmake/limen" "$(to)/share/doc/limen"
	install -m 644 LICENSE-APACHE LICENSE-MIT THIRD-PARTY-NOTICES "$(to)/share/doc/limen"
	install -m 755 "$(BUILT)/limen" "$(to)/bin"
	install -m 644 include/limen.h bindings/cpp/limen.hpp "$(to)/include"
	install -m 644 "$(BUILT)/liblimen.a" "$(to_lib)"
	install -m 755 "$(BUILT)/liblimen.so.$(ABI)" "$(to_lib)"
	ln -sf liblimen.so.$(ABI) "$(to_lib)/liblimen.so"
	$(FILL) $(PACKAGING)/limen.pc.in > "$(to_lib)/pkgconfig/limen.pc"
	$(FILL) $(PACKAGING)/limen-config.cmake.in > "$(to_lib)/cmake/limen/limen-config.cmake"
	$(FILL) $(PACKAGING)/limen-config-version.cmake.in > "$(to_lib)/cmake/limen/limen-config-version.cmake"

uninstall:
	cd "$(to)" && rm -rf bin/limen include/limen.h include/limen.hpp share/doc/limen
	cd "$(to_lib)" && rm -rf liblimen.a liblimen.so liblimen.so.$(ABI) pkgconfig/limen.pc cmake/limen
