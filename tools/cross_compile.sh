#!/usr/bin/env bash
# Compiles the kernel for ARM64 with Debian's cross compiler. A warning is an error.
set -euo pipefail
cd "$(dirname "$0")/.."
read -ra includes < <(.venv/bin/python -c "import nanobind, sysconfig
print('-isystem', nanobind.include_dir(), '-isystem', sysconfig.get_path('include'))")

# As one unit, so that the standard headers are parsed once.
printf '#include "%s"\n' kernel/*/*.cpp |
    aarch64-linux-gnu-g++ -std=c++20 -O1 -Wall -Wextra -Werror -Wno-psabi -Ikernel "${includes[@]}" \
        -DBASKETRY_VARIANT=portable -DBASKETRY_VECTOR_BITS=128 -c -o /dev/null -x c++ -
