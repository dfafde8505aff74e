# The ledger, the source bundle and the PDF, from the selected studies.
with user_errors():
    selected = plan.select(settings.studies)
all_figures = {name: job for study in selected for name, job in study.figures.items()}
all_reports = [job for study in selected for job in study.reports]
top = {"folder": "", "local": True}

ledger = plan.rule("ledger", "reporting.ledger:write_csv", suffix=".csv", **top).job(
    "claims", reports=all_reports
)
bundle = plan.rule("arxiv", "reporting.manuscript:bundle", suffix=".tar.gz", **top).job(
    sources={
        str(path.relative_to("manuscript")): SourceFile(path)
        for path in Path("manuscript").rglob("[!.]*.tex")
    },
    figures=all_figures,
    reports=all_reports,
    run={"seed": str(settings.seed), "banner": settings.banner},
    departures=departures(settings, paper),
)
pdf = plan.rule("manuscript", "reporting.manuscript:compile_pdf", suffix=".pdf", **top).job(
    bundle=bundle
)
