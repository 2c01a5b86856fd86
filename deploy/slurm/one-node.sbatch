#!/usr/bin/env bash
# The whole run inside one job, for a site whose compute nodes may not submit jobs.
#   sbatch deploy/slurm/one-node.sbatch --corpus wiki/ -o run
#SBATCH --job-name=distcomp
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=24:00:00
exec distcomp run --workers "$SLURM_CPUS_PER_TASK" "$@"
