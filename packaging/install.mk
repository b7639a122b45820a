# The libraries as users get them, and `make install`, `uninstall` and `dist`.
prefix     ?= /usr/local
PREFIX     ?= $(prefix)
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share
OBJCOPY    ?= objcopy

VERSION := $(shell sed -n 's/^.define PL_VERSION "\(.*\)"/\1/p' include/planczos/planczos.h)
# The soname's number. It rises when a program built against the last release would break.
ABI := 0

PACKAGES := planczos planczos-primitives

planczos.objects := $(call objects,$(call sources,$(SOLVER_MODULES)))
planczos.about   := Kernels and solutions of large sparse linear systems over prime fields
planczos.cflags  := -DOMPI_SKIP_MPICXX $(patsubst -isystem%,-I%,$(subst -isystem ,-isystem,$(MPI_CFLAGS)))
planczos.libs    := $(MPI_LIBS)
planczos.private := -lz $(BASE_LIBS)

planczos-primitives.objects := $(call objects,$(call sources,$(PRIMITIVES_MODULES)))
planczos-primitives.about   := Walsh transforms, FFTs, NTTs and sorts on a GPU or the CPU
planczos-primitives.private := $(BASE_LIBS)

all: $(foreach p,$(PACKAGES),$(BUILD)/lib/lib$p.a $(BUILD)/lib/lib$p.so.$(VERSION))

.SECONDEXPANSION:
$(BUILD)/lib/lib%.so.$(VERSION): $$($$*.objects) packaging/exports.map
	$(call show,LD  ,$@) $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ -Wl,-soname,lib$*.so.$(ABI) \
	  -Wl,--version-script=packaging/exports.map $($*.objects) $($*.libs) $($*.private) $(LDLIBS)

# One object, in which all but the public functions are local.
$(BUILD)/lib/lib%.a: $$($$*.objects)
	$(call show,AR  ,$@) $(LD) -r --force-group-allocation -o $(@:.a=.o) $^ && \
	  $(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='pl_*' $(@:.a=.o) && \
	  rm -f $@ && $(AR) qcs $@ $(@:.a=.o)

# Paths reach the script through its environment, so they may hold any character.
.PHONY: install uninstall dist
install uninstall: export PL_DESTDIR = $(DESTDIR)
install uninstall: export PL_BINDIR = $(BINDIR)
install uninstall: export PL_LIBDIR = $(LIBDIR)
install uninstall: export PL_INCLUDEDIR = $(INCLUDEDIR)
install uninstall: export PL_DATADIR = $(DATADIR)
install: all
install uninstall:
	@packaging/install.sh $@ $(BUILD) $(VERSION) $(ABI) \
	  $(foreach p,$(PACKAGES),$p '$($p.about)' '$($p.cflags)' '$($p.libs)' '$($p.private)')

DISTRIBUTED := README.md Makefile .clang-format .clang-tidy .ci $(MODULES) include cli bench \
  docs examples jobs man packaging scripts tests
dist:
	@mkdir -p $(BUILD)
	tar --sort=name --owner=0 --group=0 --numeric-owner --exclude='*~' \
	  --transform='s,^,planczos-$(VERSION)/,' -czf $(BUILD)/planczos-$(VERSION).tar.gz $(DISTRIBUTED)
