#!/usr/bin/env bash
# Fuzzes the native parser and the decoding of shuffled blocks, side by side, for that many seconds.
# Needs clang with libFuzzer. A find is saved in build/fuzz/; make it a test.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build/fuzz
options=(-max_total_time="$1" -artifact_prefix=build/fuzz/ -print_final_stats=1)

clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Ikernel \
    tools/fuzz/text.cpp kernel/{base,text}/*.cpp -o build/fuzz/text
build/fuzz/text "${options[@]}" -max_len=600 2> build/fuzz/text.log &
native=$!
status=0
.venv/bin/python tools/fuzz/blocks.py "${options[@]}" -max_len=64 2> build/fuzz/blocks.log || status=$?
wait "$native" || status=$?
tail --lines=$((status ? 60 : 6)) build/fuzz/{text,blocks}.log
exit "$status"
