#!/usr/bin/env bash
# Prints running, success or failed for a SLURM job. Without it, Snakemake would wait for ever
# on a job that the scheduler killed for its memory or time.
job=${1%%;*} # sbatch --parsable may append ;cluster
state=$(squeue --noheader --states=all --jobs="$job" --format=%T 2>&1)
case $state in "" | *"Invalid job id"*) # squeue forgets a job some minutes after its end
  state=$(timeout 30 sacct --noheader --parsable2 --allocations --jobs="$job" --format=State) ;;
esac
case $state in
  COMPLETED) echo success ;;
  "" | BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT)
    echo failed ;;
  *) echo running ;; # also while the controller does not answer
esac
