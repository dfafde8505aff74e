# Receipts decide what reruns, and reach Snakemake as file ages: see docs/architecture.md.
rerun-triggers: mtime
# A killed run resumes by itself. The Snakefile takes a lock that dies with its process.
rerun-incomplete: true
nolock: true
scheduler: greedy
