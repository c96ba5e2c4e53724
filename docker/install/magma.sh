#!/usr/bin/env bash
# usage: magma.sh [ARCHIVE]
# Builds MAGMA for ROCm into /opt/rocm/magma. The archive holds its source, or a finished build's include/ and lib/.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

home=$DESTDIR/opt/rocm
[[ ${1:-} || ! -f $home/magma/lib/libmagma.so ]] || exit 0
read -ra extra <<<"$MAGMA_OPTIONS"

enter_source "${1:-}" "$MAGMA_REPOSITORY" "$MAGMA_VERSION"
if [[ -f Makefile ]]; then
  cp make.inc-examples/make.inc.hip-gcc-openblas make.inc
  options=("OPENBLASDIR=$DESTDIR/opt/OpenBLAS" "HIPDIR=$home" "GPU_TARGET=${PYTORCH_ROCM_ARCH//;/ }")
  export PATH=$home/bin:$PATH
  make --silent --jobs "$JOBS" --file make.gen.hipMAGMA
  make --silent --jobs "$JOBS" "${options[@]}" "${extra[@]}" lib/libmagma.so
fi
[[ -d include && -f lib/libmagma.so ]] || fail "found no include/ and lib/libmagma.so to install"
mkdir -p "$home/magma/lib"
cp -a include "$home/magma"
cp -a lib/libmagma.so* "$home/magma/lib"
