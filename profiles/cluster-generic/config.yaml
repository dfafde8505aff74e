# snakemake --profile profiles/cluster-generic
# Written for SLURM; for another scheduler, replace the three commands.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --job-name=lowdim-{rule} --cpus-per-task={threads}
  --mem={resources.mem_mb} --time={resources.runtime} --output=.snakemake/slurm-%j.log
cluster-generic-status-cmd: profiles/cluster-generic/status.sh
cluster-generic-cancel-cmd: scancel
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
show-failed-logs: true
