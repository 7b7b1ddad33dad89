#!/bin/sh
# One night on a Slurm cluster: an array of shards, then one job that merges, reduces and reports.
#
#     slurm.sh CORPUS OUT [SHARDS]
#
# CORPUS and OUT must be on a file system that all nodes share, and ptxbisect and nvcc in PATH.
# Name a partition or an account in SBATCH_PARTITION and SBATCH_ACCOUNT. The merging job fails,
# and Slurm sends mail, only when something is new or the machine is at fault.
#SBATCH --job-name=ptxbisect
#SBATCH --time=4:00:00
set -eu

case ${1:-} in
--as-shard)
    exec ptxbisect corpus "$2" --out "$3" --shard "$SLURM_ARRAY_TASK_ID/$4"
    ;;
--as-merge)
    exec ptxbisect corpus "$2" --out "$3" --merge "$3" --time-limit 7200
    ;;
esac

corpus=$(realpath "${1:?usage: slurm.sh CORPUS OUT [SHARDS]}")
out=$(realpath -m "${2:?usage: slurm.sh CORPUS OUT [SHARDS]}")
shards=${3:-8}
cpus=${CPUS_PER_TASK:-8}

array=$(sbatch --parsable --cpus-per-task="$cpus" --array="1-$shards" \
    "$0" --as-shard "$corpus" "$out" "$shards")
# "afterany": the merge compiles whatever a lost shard left undone.
sbatch --cpus-per-task="$cpus" --dependency="afterany:${array%%;*}" --mail-type=FAIL \
    "$0" --as-merge "$corpus" "$out"
