#!/usr/bin/env bash
# usage: openblas.sh [SOURCE_ARCHIVE]
# Builds OpenBLAS into /opt/OpenBLAS, with OpenMP and kernels chosen at run time.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

options=(USE_OPENMP=1 NUM_THREADS=128 DYNAMIC_ARCH=1 NO_STATIC=1 PREFIX=/opt/OpenBLAS)
# TARGET is the oldest processor that the code outside the kernels must run on. Left out, it is the build machine's.
case $(uname -m) in
  aarch64) options+=(TARGET=ARMV8 BUILD_BFLOAT16=1) ;;
  x86_64) options+=(TARGET=PRESCOTT) ;;
esac
read -ra extra <<<"$OPENBLAS_OPTIONS"

enter_source "${1:-}" "$OPENBLAS_REPOSITORY" "$OPENBLAS_VERSION"
# The default goal, less its tests. Older makefiles do not say that each of these needs the one before.
for goal in libs netlib shared; do
  make --silent --jobs "$JOBS" "${options[@]}" "${extra[@]}" "$goal"
done
make --silent "${options[@]}" "${extra[@]}" "DESTDIR=$DESTDIR" install
[[ -f $DESTDIR/opt/OpenBLAS/lib/libopenblas.so.0 ]] || fail "the build made no libopenblas.so.0"
install -m 644 LICENSE "$DESTDIR/opt/OpenBLAS"
