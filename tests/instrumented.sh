#!/bin/bash
# Builds one instruction set with instrumentation, under build/, and runs the tests on it.
# Usage: tests/instrumented.sh address|thread|coverage [PYTEST ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."
kind=${1:?address, thread or coverage}
shift
export LANEWISE_ISA=${LANEWISE_ISA:-avx2}
build=build/$kind-$LANEWISE_ISA
runtime() { "${CXX:-c++}" -print-file-name="$1"; }

case $kind in
  address)
    # Null and alignment checks on every vector access would triple the build time.
    options=(-Db_sanitize=address,undefined "-Dcpp_args=-g1 -fno-sanitize-recover=all -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size")
    # Python itself is not instrumented, and does not free everything at exit.
    settings=(LD_PRELOAD="$(runtime libasan.so) $(runtime libstdc++.so)" ASAN_OPTIONS=detect_leaks=0)
    ;;
  thread)
    options=(-Db_sanitize=thread -Dcpp_args=-g1)
    settings=(LD_PRELOAD="$(runtime libtsan.so)" TSAN_OPTIONS=halt_on_error=1 LANEWISE_NUM_THREADS=4)
    ;;
  coverage)
    options=(-Db_coverage=true)
    settings=()
    ;;
  *) echo "$0: expected address, thread or coverage, not $kind" >&2 && exit 2 ;;
esac

meson setup --reconfigure "$build" -Disas="$LANEWISE_ISA" -Doptimization=1 "${options[@]}"
meson compile -C "$build"
find "$build" -name '*.gcda' -delete
rm -rf "$build/site" && mkdir "$build/site"
cp -r src/lanewise "$build/site"
cp --remove-destination "$build"/ext/*.so "$build/site/lanewise"

# With its default capture, pytest would swallow the report of a sanitizer that ends the process.
env "${settings[@]}" PYTHONPATH="$PWD/$build/site" OPENBLAS_NUM_THREADS=1 \
  "$(python -c 'import sys; print(sys.executable)')" \
  -m pytest --capture=sys -m "not plain_build and not one_isa" "$@"

if [ "$kind" = coverage ]; then
  gcovr "$build" --filter ext/ --merge-lines --gcov-ignore-parse-errors all --txt
fi
