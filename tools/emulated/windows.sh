#!/usr/bin/env bash
# Builds basketry for Windows with MinGW, and runs Python there under Wine with these arguments.
set -euo pipefail
cd "$(dirname "$0")/../.."
system=windows home="$PWD/.venv/windows/python"
packages="$home/Lib/site-packages"
source tools/emulated/common.sh
mingw=x86_64-w64-mingw32
need wine "$mingw-g++-posix"

install_python win-64 "${GROUP:-windows}" --platform win_amd64
install_basketry -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
    -DCMAKE_CXX_COMPILER="$mingw-g++-posix"

# Wine's own C library lacks some of what NumPy calls, and its WMI ends Python's `platform`.
# It is not to fetch Mono or Gecko.
export WINEPREFIX="$PWD/.venv/windows/wine" WINEDEBUG=-all
export WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox,mscoree,mshtml,winemenubuilder.exe="
export WINEPATH="$home/Library/bin" LC_ALL=C.UTF-8
if [[ ! -e "$WINEPREFIX/made" ]]; then
    wine winecfg -v win10 2> /dev/null
    "$mingw-gcc-posix" -shared tools/emulated/process_prng.c -ladvapi32 \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    touch "$WINEPREFIX/made"
fi

# Python cannot use the handles that Wine gives for a file of this system, so it gets pipes.
true | wine "$home/python.exe" "$@" 2>&1 | cat
