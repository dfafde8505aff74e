# Kuramoto-Sivashinsky: rollouts -> noisy observations -> fits -> scores.
ensemble = settings.ks.ensemble
ks_dynamics = ensemble.model_dump(include={"dt", "t_end", "initial_rms"})
ks_study = plan.study("ks_ensemble")
ks_integrate = ks_study.rule("ks_rollout", "studies.ks_rollouts:integrate", mem_mb=500, minutes=20)
ks_observing = ks_study.rule("ks_observe", "studies.ks_ensemble:observe", mem_mb=500, local=True)
ks_fitting = ks_study.rule("ks_fit", "studies.ks_ensemble:fit", mem_mb=650, minutes=10)

ks_clean, ks_fits = {}, {}
for case in ensemble.cases:
    shards = [
        ks_integrate.job(
            case.label,
            shard["pilot"][0],
            streams=ks_study.streams,
            case=case,
            shard=shard,
            **ks_dynamics,
        )
        for shard in ensemble.shards
    ]
    observed = ks_observing.job(
        case.label,
        streams=ks_study.streams,
        shards=shards,
        noise_sd=ensemble.noise_sd,
        views=ensemble.views,
        pairs=ensemble.calibration_pairs,
    )
    ks_clean[case] = shards[0]
    ks_fits[case] = ks_fitting.job(
        case.label,
        observed=observed,
        pilot_sizes=ensemble.pilot_sizes,
        radius_multiplier=ensemble.radius_multiplier,
        risk=ensemble.risk,
    )

ks_scores = ks_study.rule("ks_score", "studies.ks_ensemble:score", local=True).job(
    fits=list(ks_fits.values()), clean=list(ks_clean.values())
)
for drawing, dimension in [("planes", 2), ("slices", 3), ("volumes", 3)]:
    ks_cases = [case for case in ensemble.cases if case.dimension == dimension]
    ks_study.figure(
        f"ks_ensemble_{drawing}",
        f"reporting.ks_ensemble:{drawing}",
        fits=[ks_fits[case] for case in ks_cases],
        clean=[ks_clean[case] for case in ks_cases],
    )
ks_study.figure(
    "ks_ensemble_curves", "reporting.ks_ensemble:curves", scores=ks_scores, cases=ensemble.cases
)
ks_study.report(
    "reporting.ks_ensemble:report",
    scores=ks_scores,
    cases=ensemble.cases,
    settings=ensemble.model_dump(exclude={"plane", "volume", "prefixes", "shard_size"}),
)

# Single trajectories, and the check of the ensemble's time step and grid.
trajectory = settings.ks.trajectory
ks_single = plan.study("ks_trajectory")
ks_following = ks_single.rule("ks_follow", "studies.ks_trajectory:follow", mem_mb=550, minutes=10)
ks_paths = []
for dimension in (2, 3):
    ks_cases = [case for case in trajectory.cases if case.dimension == dimension]
    followed = ks_following.job(
        f"{dimension}d", streams=ks_single.streams, cases=ks_cases, settings=trajectory
    )
    ks_paths.append(followed)
    ks_single.figure(
        f"ks_trajectory_states_{dimension}d",
        "reporting.ks_trajectory:states",
        paths=followed,
        cases=ks_cases,
    )
ks_single.figure(
    "ks_trajectory_volumes", "reporting.ks_trajectory:volumes", paths=followed, cases=ks_cases
)
ks_resolutions = ks_single.rule(
    "ks_refine", "studies.ks_rollouts:compare_resolutions", mem_mb=550, minutes=10
).job(
    streams=ks_single.streams, cases=ensemble.cases, settings=settings.ks.refinement, **ks_dynamics
)
ks_single.report(
    "reporting.ks_trajectory:report",
    paths=ks_paths,
    settings=trajectory,
    resolutions=ks_resolutions,
    refined_cases=ensemble.cases,
)
