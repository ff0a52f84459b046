#!/bin/sh
# Runs one shard of a design in each task of a Slurm array, numbered from 1:
#
#   sbatch --array=1-20 design.sbatch DESIGN.toml 20 FOLDER [OPTION]...
#
# To run some shards again, give their numbers to --array and leave the rest as it was.
# TENON names the program, if it is not on the PATH.
#SBATCH --job-name=tenon-design
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --requeue
set -eu

usage="usage: sbatch --array=1-SHARDS design.sbatch DESIGN.toml SHARDS FOLDER [OPTION]..."
shard=${SLURM_ARRAY_TASK_ID:?$usage}
design=${1:?$usage}
shards=${2:?$usage}
folder=${3:?$usage}
shift 3

mkdir -p -- "$folder"
exec "${TENON:-tenon}" design "$design" --shard "$shard/$shards" --out "$folder/$shard.shard" \
  --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
