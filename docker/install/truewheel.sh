#!/usr/bin/env bash
# usage: truewheel.sh WHEEL
# Installs a wheel from ci/release into /usr/local, for every interpreter of the image at once.
# shellcheck source=docker/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

wheel=$(realpath -e -- "${1:?usage: truewheel.sh WHEEL}")
python=$(newest_python)
enter_scratch
"$python" -m zipfile --extract "$wheel" .
install -D -t "$DESTDIR/usr/local/bin" ./*.data/scripts/*
cp -r ./*.data/data/share "$DESTDIR/usr/local"
mkdir -p "$DESTDIR/usr/local/share/truewheel"
cp -r ./*.dist-info/licenses "$DESTDIR/usr/local/share/truewheel"
"$DESTDIR/usr/local/bin/truewheel" --version
