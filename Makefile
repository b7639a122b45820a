# `make help` lists the targets. Settings go on the command line or in config.mk.
-include config.mk

BUILD     ?= build
CFLAGS    ?= -O2 -g
CXXFLAGS  ?= -O2 -g
NVCCFLAGS ?= -O2 -lineinfo
MPICC     ?= mpicc
MPIRUN    ?= mpirun
NVCC      ?= $(if $(CUDA_DIR),$(CUDA_DIR)/bin/nvcc,$(firstword \
               $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc)))
CUDA      ?= $(if $(NVCC),1,0)

.DEFAULT_GOAL := all

ifneq ($(filter setup clean,$(MAKECMDGOALS)),)
# These change what the other goals would find, so each goal gets a make of its own, in order.
.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
setup:
	@scripts/setup.sh $(addprefix --,$(filter lint check-slurm fuzz,$(MAKECMDGOALS)))
clean:
	rm -rf $(BUILD)
$(filter-out setup clean,$(MAKECMDGOALS)):
	@$(MAKE) --no-print-directory $@
else

# This machine's GPUs, or Hopper where there are none.
ifndef CUDA_ARCH
CUDA_ARCH := $(or $(sort $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader \
               2>/dev/null | sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p')),90)
endif
ifndef MPI_CFLAGS
MPI_CFLAGS := $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs 2>/dev/null))
MPI_LIBS   := $(shell $(MPICC) --showme:link 2>/dev/null)
endif

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 $(if $(WERROR),-Werror)
PL_CPPFLAGS := -I. -Iinclude -D_GNU_SOURCE -DPL_CUDA=$(CUDA) $(CPPFLAGS)
# The objects serve the shared libraries too, which export only what the public headers declare.
SHAREABLE := -fPIC -fvisibility=hidden
PL_CFLAGS := -std=c11 -fopenmp $(SHAREABLE) $(MPI_CFLAGS) $(WARNINGS) -Wmissing-prototypes -Wstrict-prototypes
PL_CXXFLAGS := -std=c++17 $(WARNINGS)
PL_NVCCFLAGS := -std=c++17 $(if $(WERROR),-Werror=all-warnings) \
  $(addprefix -Xcompiler=,$(SHAREABLE) -fno-gnu-unique -Wall -Wextra $(if $(WERROR),-Werror)) \
  $(foreach a,$(CUDA_ARCH:sm_%=%),-gencode=arch=compute_$a,code=[sm_$a,compute_$a])
BASE_LIBS := -fopenmp -lgmp -lm
PL_LIBS = $(MPI_LIBS) -lz $(BASE_LIBS)

# The sources in those folders and below.
sources = $(sort $(shell find $(1) -name '*.c' $(if $(filter 1,$(CUDA)),-o -name '*.cu')))

SOLVER_MODULES := base field gpu_dense sparse mpi lanczos
PRIMITIVES_MODULES := base field primitives
MODULES := $(sort $(SOLVER_MODULES) $(PRIMITIVES_MODULES))
LIBRARY_SOURCES := $(call sources,$(MODULES))
BWC_SOURCES := $(call sources,cli/bwc)
CLI_SOURCES := $(filter-out $(BWC_SOURCES),$(call sources,cli bench))

ifeq ($(CUDA),1)
CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
# The static runtime looks for the driver only when it is called, so the program starts without one.
BASE_LIBS += -L$(CUDA_ROOT)/lib64 -L$(CUDA_ROOT)/lib -lcudart_static -lstdc++ -ldl -lrt -lpthread
endif

objects = $(1:%=$(BUILD)/obj/%.o)
LIBRARY := $(BUILD)/libplanczos.a
PROGRAM := $(BUILD)/planczos
BWC := $(BUILD)/planczos-bwc

.PHONY: all demo help info FORCE
all: $(PROGRAM) $(BWC)

# Everything is rebuilt when a setting changes.
SETTINGS := $(CC) $(CXX) $(NVCC) $(PL_CPPFLAGS) $(PL_CFLAGS) $(CFLAGS) $(CXXFLAGS) \
  $(PL_NVCCFLAGS) $(NVCCFLAGS) $(LDFLAGS)
$(BUILD)/settings: FORCE
	@test -n "$(MPI_CFLAGS)$(MPI_LIBS)" || \
	  { echo "Open MPI's $(MPICC) was not found: run 'make setup', or load its module" >&2; exit 1; }
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(SETTINGS))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

show = $(if $(V),,@echo '  $(1) $(2)';) mkdir -p $(@D) &&
link = $(call show,LD  ,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(1) $(PL_LIBS) $(LDLIBS)

$(BUILD)/obj/%.c.o: %.c $(BUILD)/settings
	$(call show,CC  ,$<) $(CC) $(PL_CPPFLAGS) $(PL_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/settings
	$(call show,CXX ,$<) $(CXX) $(PL_CPPFLAGS) $(PL_CXXFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

# On Hopper the tensor updates use wgmma, which only the target sm_90a has.
SM_90  := -gencode=arch=compute_90,code=[sm_90,compute_90]
SM_90A := -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_90,code=compute_90
$(call objects,gpu_dense/update_table.cu gpu_dense/update_residues.cu): \
  PL_NVCCFLAGS := $(subst $(SM_90),$(SM_90A),$(PL_NVCCFLAGS))

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/settings
	$(call show,NVCC,$<) $(NVCC) $(PL_CPPFLAGS) $(PL_NVCCFLAGS) $(NVCCFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	$(call show,AR  ,$@) rm -f $@ && $(AR) qcs $@ $^

$(PROGRAM): $(call objects,$(CLI_SOURCES)) $(LIBRARY)
	$(link)

$(BWC): $(call objects,$(BWC_SOURCES) cli/signals.c) $(LIBRARY)
	$(link)

DEMO := examples/p30/p30.sparse.bin --sm examples/p30/p30.sm
demo: $(PROGRAM)
	$(MPIRUN) $(if $(filter 0,$(shell id -u)),--allow-run-as-root) --oversubscribe --bind-to none \
	  -np 2 $(PROGRAM) kernel $(DEMO) -o $(BUILD)/p30.kernel.txt
	$(PROGRAM) verify $(DEMO) --solution $(BUILD)/p30.kernel.txt

info:
	@printf '%-10s %s\n' CC '$(CC)' CFLAGS '$(CFLAGS)' MPI_LIBS '$(MPI_LIBS)' CUDA '$(CUDA)' \
	  NVCC '$(NVCC)' CUDA_ARCH '$(CUDA_ARCH)' BUILD '$(BUILD)'

help:
	@printf '%-15s %s\n' all 'build the programs and the libraries (the default)' \
	  install 'copy them under PREFIX ($(PREFIX)), within DESTDIR' uninstall 'remove them again' \
	  dist 'pack the sources as $(BUILD)/planczos-$(VERSION).tar.gz' \
	  setup 'install the packages that are missing, on Debian and Ubuntu' \
	  demo 'solve a real 30-digit matrix under mpirun, and verify it' \
	  check 'run the tests' check-sanitized 'run them under ASan and UBSan' \
	  check-slurm 'run the job scripts under a SLURM of their own, as root' \
	  fuzz 'run each libFuzzer target for FUZZ_SECONDS ($(FUZZ_SECONDS))' \
	  lint 'run clang-format, clang-tidy and shellcheck' format 'format the sources' \
	  info 'show the settings' clean 'remove $(BUILD)'

include examples/examples.mk packaging/install.mk tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
