# The same DAG, small: snakemake --cores 8 --configfile config/quick.yaml
name: quick
banner: >-
  Quick run. Every study is shrunk to exercise the workflow, so these numbers and verdicts
  are no evidence about either paper.
