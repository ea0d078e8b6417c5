#!/bin/bash
# Submit from this folder:  sbatch train.slurm
# Add your cluster's --partition and --account. Submitting again goes on from the last checkpoints.
#SBATCH --job-name=labcoder
#SBATCH --array=1-@parts
#SBATCH --cpus-per-task=@cores
#SBATCH --mem=@memory
#SBATCH --time=@time
#SBATCH --output=slurm-%A-%a.log
@card
set -eu
umask 077
# Load modules or activate labcoder's environment here, or set LABCODER to the program's path.
exec "${LABCODER:-labcoder}" run-job . --part "$SLURM_ARRAY_TASK_ID"
