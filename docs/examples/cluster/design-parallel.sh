#!/bin/sh
# Runs the shards of a design that FOLDER still lacks with GNU parallel, and then merges them all:
#
#   design-parallel.sh DESIGN.toml SHARDS FOLDER [OPTION]...
#
# The options go to every run of tenon design; give those of the report, such as --json, to a merge
# of your own. TENON names the program, if it is not on the PATH. GNU parallel reads its own options,
# such as --jobs, from PARALLEL.
set -eu

usage="usage: design-parallel.sh DESIGN.toml SHARDS FOLDER [OPTION]..."
design=${1:?$usage}
shards=${2:?$usage}
folder=${3:?$usage}
shift 3
tenon=${TENON:-tenon}

mkdir -p -- "$folder"
for shard in $(seq "$shards"); do
  [ -e "$folder/$shard.shard" ] || echo "$shard"
done | parallel --quote -I @shard@ \
  "$tenon" design "$design" --shard "@shard@/$shards" --out "$folder/@shard@.shard" --threads 1 "$@"
exec "$tenon" design "$design" "$@" --merge "$folder"/*.shard
