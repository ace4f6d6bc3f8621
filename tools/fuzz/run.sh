#!/usr/bin/env bash
# Fuzzes the native parser, the readers and the decoding of shuffled blocks, side by side, for that
# many seconds. Needs clang with libFuzzer. A find is saved in build/fuzz/; make it a test.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p build/fuzz
options=(-max_total_time="$1" -artifact_prefix=build/fuzz/ -print_final_stats=1 -timeout=20)
options+=(-seed="${FUZZ_SEED:-0}") # 0 picks one

clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Ikernel \
    tools/fuzz/text.cpp kernel/{base,lists,text}/*.cpp -o build/fuzz/text
build/fuzz/text "${options[@]}" -max_len=600 2> build/fuzz/text.log &
started=($!)
for name in readers blocks; do
    .venv/bin/python "tools/fuzz/$name.py" "${options[@]}" -max_len=64 &> "build/fuzz/$name.log" &
    started+=($!)
done
status=0
for process in "${started[@]}"; do wait "$process" || status=$?; done
tail --lines=$((status ? 60 : 6)) build/fuzz/{text,readers,blocks}.log
exit "$status"
