# Correlation energies from single views: the Cantor control, the coverage trials, all pairs.
cantor = plan.study("cantor")
cantor_observe = cantor.rule("cantor_observe", "studies.cantor:observe", mem_mb=500, minutes=5)
cantor_samples = [
    cantor_observe.job(
        size,
        streams=cantor.streams,
        size=size,
        noise_sds=settings.cantor.noise_sds,
        trials=settings.cantor.trials,
    )
    for size in settings.cantor.sizes
]
cantor_fits = cantor.rule("cantor_fit", "studies.cantor:fit", mem_mb=700, minutes=5).job(
    "paired",
    streams=cantor.streams,
    samples=cantor_samples,
    radii=settings.cantor.radii,
    constants=settings.cantor.fit,
)
cantor_exact = cantor.rule(
    "cantor_reference", "studies.cantor:reference", mem_mb=400, minutes=5, local=True
).job("exact", radii=settings.cantor.radii, curve_points=settings.cantor.curve_points)
cantor.figure("cantor_slopes", "reporting.cantor:slopes", fits=cantor_fits, reference=cantor_exact)
cantor.report(
    "reporting.cantor:report",
    fits=cantor_fits,
    reference=cantor_exact,
    constants=settings.cantor.fit,
)

single_view = plan.study("single_view")
single_view_trials = single_view.rule(
    "single_view_trials", "studies.single_view:trials", mem_mb=400, minutes=5
)
single_view_runs = {
    design: single_view_trials.job(
        design,
        streams=single_view.streams,
        design=getattr(settings.single_view, design),
        noise_sd=settings.single_view.noise_sd,
        constants=settings.single_view.fit,
        fourier=design == "fourier",
    )
    for design in ("main", "fourier")
}
single_view.figure(
    "single_view_slopes", "reporting.single_view:slopes", main=single_view_runs["main"]
)
single_view.report(
    "reporting.single_view:report", **single_view_runs, constants=settings.single_view.fit
)

sharp_energy = plan.study("sharp_energy")
sharp_energy_fit = sharp_energy.rule(
    "sharp_energy_fit", "studies.sharp_energy:compare", mem_mb=600, minutes=10
)
cantor_trials = list(range(settings.cantor.trials))
sharp_energy_fits = [
    sharp_energy_fit.job(
        first,
        streams=sharp_energy.streams,
        sample=cantor_samples[-1],
        trials=cantor_trials[first : first + settings.sharp_energy.shard_trials],
        radii=settings.cantor.radii,
        constants=settings.cantor.fit,
        partners=settings.sharp_energy.partners,
    )
    for first in cantor_trials[:: settings.sharp_energy.shard_trials]
]
sharp_energy_stress = sharp_energy.rule(
    "sharp_energy_stress", "studies.sharp_energy:stress", mem_mb=450, minutes=10
)
sharp_energy_shards = [
    sharp_energy_stress.job(
        first,
        streams=sharp_energy.streams,
        cases=settings.sharp_energy.cases[first : first + settings.sharp_energy.shard_cases],
        trials=settings.sharp_energy.stress_trials,
        ratio=settings.sharp_energy.radius_ratio,
        constants=settings.cantor.fit,
    )
    for first in range(0, len(settings.sharp_energy.cases), settings.sharp_energy.shard_cases)
]
sharp_energy_methods = {"ours": sharp_energy_fits, "paper": cantor_fits, "reference": cantor_exact}
sharp_energy.figure("sharp_energy_gains", "reporting.sharp_energy:gains", **sharp_energy_methods)
sharp_energy.report(
    "reporting.sharp_energy:report",
    **sharp_energy_methods,
    stress=sharp_energy_shards,
    constants=settings.cantor.fit,
)
