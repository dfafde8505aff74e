# Turns each rule of the plan into a Snakemake rule, and each study into a target.


rule outdated:
    """The root of whatever must run; see lowdim.pipeline.freshness."""
    localrule: True
    input:
        str(freshness.state),
    output:
        touch(str(freshness.marker)),


for spec in plan.rules.values():
    if spec.jobs:

        rule:
            name:
                spec.name
            localrule: spec.local
            input:
                lambda wildcards, spec=spec: job_inputs(spec.jobs[wildcards.job]),
            output:
                declared_output(spec),
            log:
                f"{plan.root}/logs/{spec.name}/{{job}}.log",
            benchmark:
                f"{plan.root}/benchmarks/{spec.name}/{{job}}.tsv"
            wildcard_constraints:
                job=spec.names(),
            priority: spec.minutes  # long jobs first, so that none is left to run alone
            threads: 1
            resources:
                mem_mb=lambda wildcards, attempt, spec=spec: spec.mem_mb * attempt,
                runtime=lambda wildcards, attempt, spec=spec: spec.minutes * attempt,
            params:
                # The order holds the job's slice of the config and its code's fingerprint.
                order=lambda wildcards, spec=spec: str(spec.jobs[wildcards.job].order_file),
                key=lambda wildcards, spec=spec: spec.jobs[wildcards.job].key,
                caption=lambda wildcards, spec=spec: summary(spec.jobs[wildcards.job].entry),
            conda:
                "../envs/lowdim.yaml"
            shell:
                "PYTHONPATH=src PYTHONHASHSEED=0 SOURCE_DATE_EPOCH=0 FORCE_SOURCE_DATE=1"
                " DASK_SCHEDULER=synchronous NUMBA_NUM_THREADS={threads}"
                " python -m lowdim.pipeline.runner {params.order:q} {params.key}"
                " 2>&1 | tee {log:q}"


for study in plan.studies.values():

    rule:
        name:
            study.name
        input:
            output_paths(study.targets()),
