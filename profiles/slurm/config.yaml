# snakemake --profile profiles/slurm
# Memory and runtime come from the rules, and grow with each retry. Small jobs stay local.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
show-failed-logs: true
# squeue needs no accounting database; sacct hangs without one.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# If your cluster has no defaults for them:
# default-resources: [slurm_account=NAME, slurm_partition=NAME]
