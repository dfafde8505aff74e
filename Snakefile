"""From one seed to the manuscript. docs/workflow.md says how to run it."""

from snakemake.utils import min_version

min_version("9.27")


configfile: "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


for _area in ["ks", "projection", "dimension", "residual", "energy", "msim", "datasets"]:
    if Path(f"workflow/rules/{_area}.smk").exists():

        include: f"workflow/rules/{_area}.smk"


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
