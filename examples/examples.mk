# Each of these folders is a program, which needs no MPI.
EXAMPLES := micromag shortest-paths edit-distance trial-division recurrences
EXAMPLE_PROGRAMS := $(EXAMPLES:%=$(BUILD)/examples/%)
example_objects = $(call objects,$(call sources,examples/$(1) examples/common))

all: $(EXAMPLE_PROGRAMS)

.SECONDEXPANSION:
$(EXAMPLE_PROGRAMS): PL_LIBS = -lz $(BASE_LIBS)
$(EXAMPLE_PROGRAMS): $(BUILD)/examples/%: $$(call example_objects,$$*) $(LIBRARY)
	$(link)
