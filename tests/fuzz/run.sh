#!/usr/bin/env bash
# run.sh NAME [OPTION...] runs one fuzzer, from the project's root. Options go to libFuzzer.
set -euo pipefail
name=$1
folder=build-sanitize/fuzz/$name
mkdir -p "$folder/corpus"

if [[ $name == saved_fits ]]; then
  cp tests/data/saved/*.fit "$folder/corpus"
else
  count=0
  while IFS= read -r seed; do
    count=$((count + 1))
    printf %b "$seed" >"$folder/corpus/seed-$count"
  done <"tests/fuzz/seeds/$name.txt"
fi

exec "build-sanitize/tests/fuzz/fuzz_$name" -artifact_prefix="$folder/" -malloc_limit_mb=500 \
  -timeout=60 -print_final_stats=1 "${@:2}" "$folder/corpus"
