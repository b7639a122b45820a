#!/usr/bin/env bash
# Installs what the build and the tests need and this machine lacks; with --lint, the linters too,
# with --fuzz, libFuzzer, and with --check-slurm, SLURM. Where it cannot install, it lists the Debian
# packages and fails.
set -euo pipefail

missing=()

need_program() { # PROGRAM PACKAGE
  command -v "$1" >/dev/null || missing+=("$2")
}

need_header() { # HEADER PACKAGE
  # shellcheck disable=SC2086  # CC and CPPFLAGS hold several words
  echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} -E - >/dev/null 2>&1 || missing+=("$2")
}

need_program "${CC:-cc}" gcc
need_program "${CXX:-g++}" g++
need_program "${MPICC:-mpicc}" openmpi-bin
need_program "${MPIRUN:-mpirun}" openmpi-bin
need_header gmp.h libgmp-dev
need_header xxhash.h libxxhash-dev
need_header zlib.h zlib1g-dev
need_program pkg-config pkg-config
need_header cmocka.h libcmocka-dev
echo '#include <mpi.h>' | "${MPICC:-mpicc}" -E -x c - >/dev/null 2>&1 || missing+=(libopenmpi-dev)
need_program pkill procps
if [[ " $* " == *" --check-slurm "* ]]; then
  for tool in slurmctld slurmd munge; do need_program "$tool" "$tool"; done
  need_program sbatch slurm-client
  compgen -G '/usr/lib/*/pmix2/lib/libpmix.so' >/dev/null || missing+=(libpmix-dev)
fi
if [[ " $* " == *" --fuzz "* ]]; then
  need_program clang clang
  compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*' >/dev/null || missing+=(libclang-rt-dev)
  compgen -G '/usr/lib/llvm-*/lib/libomp.so' >/dev/null || missing+=(libomp-dev)
fi
if [[ " $* " == *" --lint "* ]]; then
  for tool in clang-format clang-tidy shellcheck; do need_program "$tool" "$tool"; done
fi
[ ${#missing[@]} -gt 0 ] || exit 0

mapfile -t missing < <(printf '%s\n' "${missing[@]}" | sort -u)
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
[ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
if command -v apt-get >/dev/null && command -v "${apt[0]}" >/dev/null; then
  echo "installing ${missing[*]}"
  "${apt[@]}" update || true # one stale source need not stop the others
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null && exit 0
fi
echo "cannot install these Debian packages; please install them, or their like: ${missing[*]}" >&2
exit 1
