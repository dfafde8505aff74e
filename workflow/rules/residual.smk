# Residual certificates: Theorem 1, learned planes, and the sharper interval.
residual_study = plan.study("residual")
residual_trials = residual_study.rule(
    "residual_trials", "studies.residual:trials", mem_mb=350, minutes=5, local=True
).job(streams=residual_study.streams, config=settings.residual)
residual_study.figure(
    "residual_outputs",
    "reporting.residual:outputs",
    trials=residual_trials,
    budget=settings.residual.risk,
)
residual_study.report("reporting.residual:report", trials=residual_trials, config=settings.residual)

learned_study = plan.study("learned")
learned_procedure = learned_study.rule(
    "learned_procedure", "studies.learned:procedure", mem_mb=800, minutes=10
)
learned_runs = [
    learned_procedure.job(
        size,
        streams=learned_study.streams,
        size=size,
        setup=settings.learned.surface,
        config=settings.learned.procedure,
    )
    for size in settings.learned.sizes
]
learned_diagnostics = learned_study.rule(
    "learned_diagnostics", "studies.learned_diagnostics:diagnostics", mem_mb=400, local=True
).job(
    streams=learned_study.streams,
    setup=settings.learned.surface,
    config=settings.learned.diagnostics,
    finest_radius=settings.learned.procedure.radii[-1],
)
learned_study.figure(
    "learned_exponents",
    "reporting.learned:exponents",
    runs=learned_runs,
    tolerances=settings.learned.procedure.tolerances,
)
learned_study.report(
    "reporting.learned:report",
    runs=learned_runs,
    diagnostics=learned_diagnostics,
    config=settings.learned,
)

sharp_residual_study = plan.study("sharp_residual")
# It draws from the streams of `residual`, so both methods see the same observations.
sharp_residual_trials = sharp_residual_study.rule(
    "sharp_residual_trials", "studies.sharp_residual:compare", mem_mb=300, minutes=10
).job(
    streams=residual_study.streams,
    config=settings.residual,
    calibration_share=settings.sharp_residual.calibration_share,
)
sharp_residual_stress = sharp_residual_study.rule(
    "sharp_residual_stress", "studies.sharp_residual:stress", mem_mb=300, minutes=10
)
sharp_residual_cells = [
    sharp_residual_stress.job(
        setting.ambient,
        setting.noise_sd,
        streams=sharp_residual_study.streams,
        setting=setting,
        config=settings.sharp_residual.stress,
        calibration_share=settings.sharp_residual.calibration_share,
    )
    for setting in settings.sharp_residual.settings
]
sharp_residual_study.figure(
    "sharp_residual_ladder",
    "reporting.sharp_residual:ladder",
    paper=residual_trials,
    ours=sharp_residual_trials,
)
sharp_residual_study.report(
    "reporting.sharp_residual:report",
    paper=residual_trials,
    ours=sharp_residual_trials,
    stress=sharp_residual_cells,
    config=settings.sharp_residual,
)
