"""From one seed to the manuscript. docs/workflow.md says how to run it."""

from snakemake.utils import min_version

min_version("9.27")


configfile: "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/dimension.smk"
include: "workflow/rules/residual.smk"
include: "workflow/rules/energy.smk"
include: "workflow/rules/projection.smk"
include: "workflow/rules/ks.smk"
include: "workflow/rules/msim.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/manuscript.smk"
include: "workflow/rules/stages.smk"


rule all:
    default_target: True
    input:
        output_paths([pdf, ledger, ledger_page, manifest, *all_products]),


rule figures:
    input:
        output_paths(all_figures.values()),


onstart:
    with user_errors():
        require_latex(pdf)
        freshness.start()
