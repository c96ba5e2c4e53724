#!/usr/bin/env bash
# usage: system.sh
# Installs the distribution's packages: the OpenMP and Fortran runtimes, numactl, and what the other steps need.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if command -v dnf >/dev/null; then
  read -ra packages <<<"$DNF_PACKAGES"
  install_with_dnf "${packages[@]}"
elif command -v apt-get >/dev/null; then
  read -ra packages <<<"$APT_PACKAGES"
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "${packages[@]}"
  apt-get clean
  rm -rf /var/lib/apt/lists/*
else
  fail "the base image has neither dnf nor apt"
fi
