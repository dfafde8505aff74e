# Theorems 2 and 3: ball covariances, dimension estimates, and the two dimension certificates.
covariance_study = plan.study("covariance")
ball_spectra = covariance_study.rule(
    "covariance_spectra", "studies.covariance:spectra", mem_mb=300, local=True
).job(config=settings.covariance)
covariance_study.figure("covariance_curves", "reporting.covariance:curves", spectra=ball_spectra)
covariance_study.report("reporting.covariance:report", spectra=ball_spectra)

analysis_view_study = plan.study("analysis_view")
analysis_view_trials = analysis_view_study.rule(
    "analysis_view_trials", "studies.analysis_view:trials", mem_mb=300
).job(streams=analysis_view_study.streams, config=settings.analysis_view)
analysis_view_study.figure(
    "analysis_view_accuracy", "reporting.analysis_view:accuracy", records=analysis_view_trials
)
analysis_view_study.report(
    "reporting.analysis_view:report", records=analysis_view_trials, config=settings.analysis_view
)

mass_study = plan.study("mass")
mass_trials = mass_study.rule("mass_trials", "studies.mass:trials", mem_mb=300).job(
    streams=mass_study.streams, config=settings.mass
)
mass_study.figure("mass_power", "reporting.mass:power", records=mass_trials)
mass_study.report("reporting.mass:report", records=mass_trials, config=settings.mass)

sharp_mass_study = plan.study("sharp_mass")
sharp_mass_comparison = sharp_mass_study.rule(
    "sharp_mass_comparison", "studies.sharp_mass:comparison", mem_mb=300
).job(
    streams=mass_study.streams,  # the very observations of the replication
    design=settings.mass.design,
    declared=settings.mass.declared,
    risks=settings.mass.risks,
    sizes=settings.sharp_mass.sizes,
    trials=settings.sharp_mass.trials,
)
sharp_mass_stress = sharp_mass_study.rule(
    "sharp_mass_stress", "studies.sharp_mass:stress", mem_mb=300
)
sharp_mass_study.figure(
    "sharp_mass_power", "reporting.sharp_mass:power", comparison=sharp_mass_comparison
)
sharp_mass_study.report(
    "reporting.sharp_mass:report",
    comparison=sharp_mass_comparison,
    stress=[
        sharp_mass_stress.job(
            family,
            streams=sharp_mass_study.streams,
            cells=[cell for cell in settings.sharp_mass.stress if cell.family == family],
            risks=settings.mass.risks,
            trials=settings.sharp_mass.stress_trials,
        )
        for family in sorted({cell.family for cell in settings.sharp_mass.stress})
    ],
    cells=settings.sharp_mass.stress,
    risk=settings.mass.risks.total,
)
