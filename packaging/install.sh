#!/usr/bin/env bash
# The one list of installed files, which `make install` copies and `make uninstall` removes.
# Usage: install.sh install|uninstall BUILD VERSION ABI [LIBRARY ABOUT CFLAGS LIBS PRIVATE_LIBS]...
# shellcheck disable=SC2154  # make gives the folders, as PL_*DIR
set -euo pipefail
umask 022

action=$1 build=$2 version=$3 abi=$4
shift 4
bin=$PL_DESTDIR$PL_BINDIR lib=$PL_DESTDIR$PL_LIBDIR
include=$PL_DESTDIR$PL_INCLUDEDIR share=$PL_DESTDIR$PL_DATADIR

put_as() { # MODE FILE PATH
  if [ "$action" = install ]; then install -D -m "$1" -- "$2" "$3"; else rm -f -- "$3"; fi
}

put() { # FOLDER FILE...
  local file
  for file in "${@:2}"; do put_as "$([ -x "$file" ] && echo 755 || echo 644)" "$file" "$1/${file##*/}"; done
}

link() { # TARGET PATH
  if [ "$action" = install ]; then ln -sfn -- "$1" "$2"; else rm -f -- "$2"; fi
}

escaped() { realpath -ms -- "$1" | sed 's/[[:space:]"#'\''\\]/\\&/g'; } # for pkg-config

describe() { # LIBRARY ABOUT CFLAGS LIBS PRIVATE_LIBS
  # shellcheck disable=SC2016  # pkg-config expands it
  local rpath=' -Wl,-rpath,${libdir}'
  [[ $PL_LIBDIR != /usr/lib* ]] || rpath=
  cat <<PC
libdir=$(escaped "$PL_LIBDIR")
includedir=$(escaped "$PL_INCLUDEDIR")

Name: $1
Description: $2
Version: $version
Cflags: -I\${includedir} $3
Libs: -L\${libdir}$rpath -l$1 $4
Libs.private: $5
PC
}

description=$(mktemp)
trap 'rm -f "$description"' EXIT
while [ $# -gt 0 ]; do
  put "$lib" "$build/lib/lib$1.a" "$build/lib/lib$1.so.$version"
  link "lib$1.so.$version" "$lib/lib$1.so.$abi"
  link "lib$1.so.$abi" "$lib/lib$1.so"
  describe "${@:1:5}" >"$description"
  put_as 644 "$description" "$lib/pkgconfig/$1.pc"
  shift 5
done

put "$bin" "$build/planczos" "$build/planczos-bwc"
put "$include/planczos" include/planczos/*.h
put "$share/man/man1" man/*.1
put "$share/doc/planczos" README.md
put "$share/doc/planczos/docs" docs/*
put "$share/planczos/jobs" jobs/*
put "$share/planczos/examples" examples/*.c
put "$share/planczos/examples/p30" examples/p30/*

if [ "$action" = uninstall ]; then
  find "$include/planczos" "$share/doc/planczos" "$share/planczos" -type d -empty -delete 2>/dev/null || true
fi
echo "${action}ed planczos $version: $bin/planczos"
