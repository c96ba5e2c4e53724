#!/usr/bin/env bash
# usage: nccl.sh [ARCHIVE]
# Builds NCCL into /usr/local/cuda. The archive holds its source, or a finished build's include/ and lib/.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

home=$DESTDIR/usr/local/cuda
read -ra extra <<<"$NCCL_OPTIONS"

enter_source "${1:-}" "$NCCL_REPOSITORY" "$NCCL_VERSION"
if [[ -f Makefile ]]; then
  make --silent --jobs "$JOBS" "CUDA_HOME=$home" "${extra[@]}" src.build
  cd build
fi
[[ -f include/nccl.h && -f lib/libnccl.so.2 ]] || fail "found no include/nccl.h and lib/libnccl.so.2 to install"
mkdir -p "$home"/{include,lib64}
cp -a --remove-destination include/* "$home/include/"
cp -a --remove-destination lib/libnccl.so* "$home/lib64/"
ln -sf libnccl.so.2 "$home/lib64/libnccl.so"
