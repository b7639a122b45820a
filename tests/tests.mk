# The tests and the linters. ONLY=text runs the tests whose path contains it.
DATA ?= ../shared/data

TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/[tm]-*.c))
TESTS := $(TEST_PROGRAMS) $(wildcard tests/*/t-*.sh)
TEST_TOOL := $(BUILD)/tests/equal_up_to_scale
TEST_SUPPORT := $(BUILD)/tests/support.a

$(TEST_SUPPORT): $(call objects,$(addprefix tests/support/,support.c solver.c table.c) \
    tests/field/emulation.cpp tests/primitives/fft_emulation.cpp \
    $(filter-out cli/main.c,$(CLI_SOURCES)))
	$(call show,AR  ,$@) rm -f $@ && $(AR) qcs $@ $^

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.c.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka -lstdc++ $(TEST_LDFLAGS))

$(BUILD)/tests/mpi/m-failures: TEST_LDFLAGS := -Wl,--wrap=posix_memalign

$(BUILD)/tests/lanczos/m-faults: TEST_LDFLAGS := \
  $(foreach f,step_plan lu_invert strip_load context_create operator_lift guard_roll_back, \
    -Wl,--wrap=pl_$f)

# The butterflies' kernels are compiled for the host as well, and their tests run them there too.
EMULATED := $(addprefix primitives/,walsh/transform butterfly/modular sort/network sort/ends)
PLACED_TESTS := $(addprefix $(BUILD)/tests/primitives/t-,walsh boolean ntt sort checks)

$(BUILD)/obj/%.emulated.o: %.cu $(BUILD)/settings
	$(call show,CXX ,$<) $(CXX) $(PL_CPPFLAGS) $(PL_CXXFLAGS) $(CXXFLAGS) -fno-strict-aliasing \
	  -include tests/primitives/emulator.cuh -MMD -MP -c -o $@ -x c++ $<

$(TEST_SUPPORT): $(call objects,$(addprefix tests/primitives/,places.c emulator.cpp) \
    $(EMULATED:=.emulated))

$(PLACED_TESTS): TEST_LDFLAGS := -Wl,--wrap=pl_kernels_of

$(TEST_SUPPORT): $(call objects,tests/examples/devices.c \
    $(filter-out %/main.c,$(call sources,$(EXAMPLES:%=examples/%))))

$(TEST_TOOL): $(call objects,tests/support/equal_up_to_scale.c)
	$(link)

.PHONY: tests check check-sanitized check-slurm fuzz run-fuzzers lint format
tests: all $(TEST_PROGRAMS) $(TEST_TOOL)

check: tests
	@MPIRUN='$(MPIRUN)' tests/run.sh $(BUILD) '$(DATA)' \
	  $(foreach t,$(TESTS),$(if $(ONLY),$(if $(findstring $(ONLY),$t),$t),$t))

check-slurm: $(PROGRAM)
	@tests/run.sh $(BUILD) '' tests/cli/slurm.sh

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
check-sanitized:
	@$(MAKE) --no-print-directory check BUILD=$(BUILD)/sanitized CUDA=0 DATA= \
	  CFLAGS='$(SANITIZE)' CXXFLAGS='$(SANITIZE)'

# Instrumented, its vectors cannot stay in registers, and the tests take many times as long.
%/sanitized/obj/field/dots_ifma.c.o: override CFLAGS := -O2

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/f-*.c))

fuzz:
	@$(MAKE) --no-print-directory run-fuzzers BUILD=$(BUILD)/fuzz CUDA=0 CC=$(FUZZ_CC) WERROR= \
	  CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

run-fuzzers: $(foreach f,$(FUZZERS),$(if $(findstring $(or $(ONLY),/),$f),$f.run))

$(FUZZERS:=.run): %.run: %
	@tests/fuzz/run.sh $< $(FUZZ_SECONDS)

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.c.o $(call objects,tests/fuzz/fuzz.c cli/walsh_input.c) \
    $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

FOLDERS := $(MODULES) include cli bench examples tests
FORMATTED = $(shell find $(FOLDERS) -regex '.*\.\(c\|h\|cpp\|cu\|cuh\)')
TIDIED = $(addprefix tidy/,$(filter %.c %.cpp,$(FORMATTED)))

lint: $(TIDIED)
	clang-format --dry-run --Werror $(FORMATTED)
	shellcheck -x .ci/run $(shell find bench jobs packaging scripts tests -name '*.sh' -o -name '*.sbatch')

tidy/%: % FORCE
	@clang-tidy --quiet $< -- $(PL_CPPFLAGS) $(MPI_CFLAGS) -fno-caret-diagnostics \
	  $(if $(filter %.c,$<),-std=c11 -fopenmp,-std=c++17)

format:
	clang-format -i $(FORMATTED)
