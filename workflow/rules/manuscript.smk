# The ledger, the source bundle and the PDF, from the selected studies.
with user_errors():
    selected = plan.select(settings.studies)
all_figures = {name: job for study in selected for name, job in study.figures.items()}
all_reports = [job for study in selected for job in study.reports]
all_products = [job for study in selected for job in study.products]
top = {"folder": "", "local": True}
shared = {**top, "category": "Manuscript and ledger"}

ledger = plan.rule("ledger", "reporting.ledger:write_csv", suffix=".csv", **shared).job(
    "claims", reports=all_reports
)
ledger_page = plan.rule(
    "ledger_page", "reporting.ledger:write_html", suffix=".html", **shared
).job("claims", reports=all_reports)
with user_errors():
    recipes = describe([*all_figures.values(), *all_reports, *all_products])
manifest = plan.rule("manifest", "reporting.manifest:write", suffix=".json", **top).job(
    recipes=recipes, reports=all_reports, after=[*all_figures.values(), *all_products]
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
pdf = plan.rule("manuscript", "reporting.manuscript:compile_pdf", suffix=".pdf", **shared).job(
    bundle=bundle
)
