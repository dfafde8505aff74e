# The multiscale single-index model: its population theory, and online SGD.
msim = settings.msim

msim_theory = plan.study("msim_theory")
msim_tables = {
    name: msim_theory.rule(f"msim_{name}", f"studies.msim_theory:{stage}", mem_mb=memory).job(
        streams=msim_theory.streams, settings=getattr(msim, name)
    )
    for name, stage, memory in [
        ("stein", "stein_levels", 450),
        ("spectral", "spectral_threshold", 300),
        ("staircase", "staircase", 1000),
        ("energies", "energies", 350),
        ("proxy", "proxy_errors", 350),
        ("flows", "flows", 350),
    ]
}
for figure, table in [
    ("spike", "stein"),
    ("levels", "stein"),
    ("threshold", "spectral"),
    ("plateaus", "staircase"),
    ("energy_limits", "energies"),
    ("proxy_accuracy", "proxy"),
    ("flow_rates", "flows"),
]:
    msim_theory.figure(
        f"msim_{figure}", f"reporting.msim_theory:{figure}", **{table: msim_tables[table]}
    )
msim_theory.report(
    "reporting.msim_theory:report",
    **msim_tables,
    spectral_settings=msim.spectral,
    proxy_settings=msim.proxy,
    flow_settings=msim.flows,
)

msim_sgd = plan.study("msim_sgd")
msim_runs = msim_sgd.rule("msim_runs", "studies.msim_sgd:shard", mem_mb=450)
msim_shards = [
    msim_runs.job(
        variant.objective,
        f"tanh{variant.shift:g}",
        f"K{sizes.depth}",
        f"d{width}",
        streams=msim_sgd.streams,
        objective=variant.objective,
        shift=variant.shift,
        depth=sizes.depth,
        width=width,
        runs=sizes.repeats,
        protocol=msim.sgd.protocol,
    )
    for variant in msim.sgd.variants
    for sizes in msim.sgd.sizes
    if sizes.depth in variant.depths
    for width in sizes.widths
]
msim_starts, msim_separation = (
    msim_sgd.rule(f"msim_{name}", f"studies.msim_students:{name}", mem_mb=550).job(
        streams=msim_sgd.streams, settings=getattr(msim, name)
    )
    for name in ("starts", "separation")
)
for figure in ("hitting", "tracking", "floors", "moments"):
    msim_sgd.figure(f"msim_{figure}", f"reporting.msim_sgd:{figure}", shards=msim_shards)
msim_sgd.figure("msim_start_paths", "reporting.msim_sgd:start_paths", starts=msim_starts)
msim_sgd.figure(
    "msim_depth_separation", "reporting.msim_sgd:depth_separation", separation=msim_separation
)
msim_sgd.report(
    "reporting.msim_sgd:report",
    shards=msim_shards,
    starts=msim_starts,
    separation=msim_separation,
    protocol=msim.sgd.protocol,
    start_settings=msim.starts,
    separation_settings=msim.separation,
)
