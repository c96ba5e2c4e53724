#!/usr/bin/env bash
# usage: acl.sh [SOURCE_ARCHIVE]
# Builds Arm Compute Library into /acl: libraries in /acl/build, beside the source, whose headers oneDNN includes.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

options=(os=linux arch=armv8a multi_isa=1 neon=1 opencl=0 embed_kernels=0 openmp=1 cppthreads=0 fixed_format_kernels=1
  Werror=0 examples=0)
if [[ $(uname -m) == aarch64 ]]; then options+=(build=native); else options+=(build=cross_compile); fi
read -ra extra <<<"$ACL_OPTIONS"
libraries=(build/libarm_compute.so build/libarm_compute_graph.so)

enter_source "${1:-}" "$ACL_REPOSITORY" "$ACL_VERSION"
scons=scons
if ! command -v scons >/dev/null; then
  "$(newest_python)" -m venv .scons
  .scons/bin/python -m pip install --quiet "scons==$SCONS_VERSION"
  scons=.scons/bin/scons
fi
"$scons" --silent --jobs "$JOBS" "${options[@]}" "${extra[@]}" "${libraries[@]}"

mkdir -p "$DESTDIR/acl/build"
cp "${libraries[@]}" "$DESTDIR/acl/build"
cp -r arm_compute include src support utils LICENSE* "$DESTDIR/acl"
