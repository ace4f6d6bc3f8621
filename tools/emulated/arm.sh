#!/usr/bin/env bash
# Builds basketry for ARM64, and runs Python there under qemu-user with these arguments.
set -euo pipefail
cd "$(dirname "$0")/../.."
system=arm home="$PWD/.venv/arm"
packages="$home/lib/python3.12/site-packages"
source tools/emulated/common.sh
need qemu-aarch64 aarch64-linux-gnu-g++

install_python linux-aarch64 arm --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64
install_basketry -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

# Python takes this script for itself, so that the tests can start further ones.
cat > "$home/bin/emulated" <<SCRIPT
#!/bin/sh
exec qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "\$0" "$home/bin/python3.12" "\$@"
SCRIPT
chmod +x "$home/bin/emulated"
exec "$home/bin/emulated" "$@"
