#!/usr/bin/env bash
# The installed project, as users and packagers meet it.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

# The settings of the make that runs the tests reach this one through its environment.
remake() { make -s -j1 -C "$PL_ROOT" "$@" >log 2>&1 || { cat log && false; }; }

install_here() {
  [[ $PL_BUILD != */sanitized ]] || skip "a sanitized library needs sanitized programs"
  prefix="$PWD/a 'b"
  remake install PREFIX="$prefix"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
}

compile() { # COMPILER SOURCE PKG_CONFIG_ARGUMENTS...
  eval "$1 -Wall -Wextra -Werror \"\$2\" -o program $(pkg-config --cflags --libs "${@:3}")"
}

test_the_example_runs_against_each_library() {
  install_here
  for ((i = 1; i <= 100; i++)); do echo $((i * (101 - i))); done >expected
  compile 'cc -std=c11 -pedantic' "$prefix/share/planczos/examples/laplace.c" planczos
  readelf -d program | grep -qF '[libplanczos.so.0]'
  "$PL_MPIRUN" --oversubscribe --bind-to none -np 3 ./program | cmp - expected

  rm "$prefix"/lib/*.so*
  compile cc "$PL_ROOT/examples/laplace.c" --static planczos
  "$PL_MPIRUN" --oversubscribe --bind-to none -np 2 ./program | cmp - expected
}

test_the_primitives_link_without_mpi() {
  install_here
  cat >main.c <<'C'
#include <planczos/walsh.h>
int main(void) {
  pl_queue *queue;
  int32_t row[4] = {1, 2, 3, 4};
  int failed = pl_queue_create_cpu(&queue, 1) ||
               pl_walsh_host(queue, PL_WALSH_FORWARD, PL_WALSH_INT32, row, 4, 1);
  pl_queue_free(queue);
  return failed || row[0] != 10 || row[2] != -4;
}
C
  compile cc main.c planczos-primitives
  ./program
  ldd program >libraries
  has libraries libplanczos-primitives.so.0
  lacks libraries libmpi

  rm "$prefix"/lib/*.so*
  compile cc main.c --static planczos-primitives
  ./program
}

test_the_libraries_export_their_headers_and_nothing_else() {
  install_here
  cat "$prefix"/include/planczos/*.h | grep -oE '^[a-z].*[ *]pl_[a-z0-9_]+\(' | grep -v '^typedef\|^static' |
    grep -oE 'pl_[a-z0-9_]+\($' | tr -d '(' | sort >declared
  grep -qx pl_kernel declared
  nm -D --defined-only "$prefix"/lib/*.so | awk 'NF == 3 { print $3 }' | sort | diff declared -
  nm -g --defined-only "$prefix"/lib/*.a | awk 'NF == 3 { print $3 }' | sort | diff declared -
}

test_each_header_stands_alone_in_c_and_cxx() {
  install_here
  for header in "$prefix"/include/planczos/*.h; do
    printf '#include <planczos/%s>\nint main(void) { return PL_OK; }\n' "${header##*/}" >main.c
    compile 'cc -std=c99 -pedantic' main.c planczos
    compile 'c++ -std=c++11 -pedantic -x c++' main.c planczos
  done
  printf '#include <planczos/dense.h>\nint main() {\n  pl_options options = PL_OPTIONS_INIT;\n' >main.cpp
  printf '  pl_context *c;\n  return pl_context_create(&c, MPI_COMM_WORLD, &options);\n}\n' >>main.cpp
  compile c++ main.cpp planczos
  exits 2 ./program # MPI is not running
  [ ! -s err ]
}

test_staging_and_uninstalling() {
  remake install DESTDIR="$PWD/stage" PREFIX=/opt/p
  has stage/opt/p/lib/pkgconfig/planczos.pc 'libdir=/opt/p/lib'
  [ -x stage/opt/p/share/planczos/jobs/mpirun.sh ]
  touch stage/opt/p/lib/theirs
  remake uninstall DESTDIR="$PWD/stage" PREFIX=/opt/p
  [ "$(find stage ! -type d)" = stage/opt/p/lib/theirs ]
}

test_the_tarball_installs_a_solver_that_outlives_it() {
  [[ $PL_BUILD != */sanitized ]] || skip "it builds its own copy"
  remake dist BUILD="$PWD"
  tar -xzf planczos-*.tar.gz
  MAKEFLAGS='' make -s -j"$(nproc)" -C planczos-*/ install CUDA=0 CFLAGS=-O1 PREFIX="$PWD/usr" >log
  rm -r planczos-*
  local files=usr/share/planczos/examples/p30/p30
  usr/bin/planczos-bwc :complete matrix=$files.sparse.bin rhs=$files.sm wdir=w \
    "prime=$(head -n 1 $files.sm | cut -d ' ' -f 3)"
  same_line $files.sm w/K.sols0-1.0.txt $files.kernel.txt
}

test_the_man_page_has_every_command_and_option() {
  "$planczos" --help | sed -n '/^Commands:/,/^Examples:/s/^  \(-., \)\?\([-a-z]*\) .*/\2/p' >words
  grep -qx -- --checkpoint words
  sed 's/\\-/-/g' "$PL_ROOT/man/planczos.1" >page
  while read -r word; do grep -qE -- "^\.BI? .*$word( |$)" page || { echo "no $word" && false; }; done <words
}

run_tests
