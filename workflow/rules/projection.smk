# Local projection on the circle, the surfaces, the flows and digits; and our denoiser beside it.
from lowdim.config.digits import OFFICIAL_FILES

circle_study = plan.study("circle")
circle_ranks = circle_study.rule("circle_ranks", "studies.circle:ranks", local=True)
circle_projection = circle_study.rule("circle_projection", "studies.circle:projection", local=True)
circle_shared = {"streams": circle_study.streams, "risk": settings.circle.risk}
circle_results = {
    "ranks": circle_ranks.job(design=settings.circle.ranks, **circle_shared),
    "projection": circle_projection.job(design=settings.circle.projection, **circle_shared),
}
circle_study.figure("circle_control", "reporting.circle:control", **circle_results)
circle_study.report("reporting.circle:report", config=settings.circle, **circle_results)


surfaces_study = plan.study("surfaces")
surfaces_observe = surfaces_study.rule("surfaces_observe", "studies.surfaces:simulate", local=True)
surfaces_project = surfaces_study.rule("surfaces_project", "studies.held_out:project", local=True)
surface_radii = {
    "swiss_roll": settings.surfaces.roll_radius,
    "torus": settings.surfaces.torus_radius,
}
surface_fits = surfaces_project.job(
    observed=surfaces_observe.job(
        streams=surfaces_study.streams,
        shapes=settings.surfaces.shapes,
        pilot=settings.surfaces.pilot,
        sensing=settings.surfaces.sensing,
        noise_sds=settings.surfaces.noise_sds,
    ),
    radii=surface_radii,
    pilots=[settings.surfaces.pilot],
    risk=settings.surfaces.risk,
)
for surface in surface_radii:
    surfaces_study.figure(f"surfaces_{surface}", f"reporting.surfaces:{surface}", fits=surface_fits)
surfaces_study.report("reporting.surfaces:report", fits=surface_fits, config=settings.surfaces)


flows_study = plan.study("flows")
flows_observe = flows_study.rule("flows_observe", "studies.flows:simulate", local=True)
flows_project = flows_study.rule("flows_project", "studies.held_out:project", local=True)
flow_designs = {"lorenz": settings.flows.lorenz, "rossler": settings.flows.rossler}
flow_radii = {name: flow.radius for name, flow in flow_designs.items()}
flow_observations = flows_observe.job(
    streams=flows_study.streams,
    flows=flow_designs,
    dt=settings.flows.dt,
    t_end=settings.flows.t_end,
    pilot=settings.flows.pilots[-1],
    sensing=settings.flows.sensing,
    noise_sd=settings.flows.noise_sd,
)
flow_fits = flows_project.job(
    observed=flow_observations,
    radii=flow_radii,
    pilots=settings.flows.pilots,
    risk=settings.flows.risk,
)
for flow_name, flow in flow_designs.items():
    flows_study.figure(
        f"flows_{flow_name}",
        "reporting.flows:endpoints",
        fits=flow_fits,
        flow=flow_name,
        scale=flow.scale,
    )
flows_study.report("reporting.flows:report", fits=flow_fits, config=settings.flows)


digits_study = plan.study("digits")
if settings.digits.source == "folder":
    digit_files = {name: SourceFile(Path(settings.digits.folder, name)) for name in OFFICIAL_FILES}
    digit_stage, digit_origin = "from_folder", {"files": digit_files}
elif settings.digits.source == "download":
    digit_stage, digit_origin = "download", {"url": settings.digits.url}
else:
    digit_stage, digit_origin = "sample", {}
digits_load = digits_study.rule("digits_load", f"studies.digit_sources:{digit_stage}", local=True)
digits_project = digits_study.rule(
    "digits_project", "studies.digits:project", mem_mb=700, minutes=15
)
digit_fits = digits_project.job(
    streams=digits_study.streams,
    digits=digits_load.job(anchors_per_digit=settings.digits.anchors_per_digit, **digit_origin),
    pilot=settings.digits.pilot,
    pilot_draws=settings.digits.pilot_draws,
    radii=settings.digits.radii,
)
digits_study.figure("digits_images", "reporting.digits:images", fits=digit_fits)
digits_study.figure("digits_radius", "reporting.digits:sensitivity", fits=digit_fits)
digits_study.report("reporting.digits:report", fits=digit_fits)


denoise_study = plan.study("sharp_denoise")
denoise_circle = denoise_study.rule(
    "sharp_denoise_circle", "studies.sharp_denoise:simulate_circle", local=True
)
denoise_surfaces = denoise_study.rule(
    "sharp_denoise_surfaces", "studies.surfaces:simulate", local=True
)
denoise_compare = denoise_study.rule("sharp_denoise_compare", "studies.sharp_denoise:compare")


def denoise_design(design):
    """The pilot and views of a replication study, with this study's queries and noise."""
    return {
        "streams": denoise_study.streams,
        "pilot": design.pilot,
        "sensing": design.sensing.model_copy(update={"queries": settings.sharp_denoise.queries}),
        "noise_sds": settings.sharp_denoise.noise_sds,
    }


denoise_inputs = {
    "circle": (
        denoise_circle.job(**denoise_design(settings.circle.projection)),
        {"circle": settings.circle.projection.radius},
    ),
    "surfaces": (
        denoise_surfaces.job(shapes=settings.surfaces.shapes, **denoise_design(settings.surfaces)),
        surface_radii,
    ),
    "flows": (flow_observations, flow_radii),
}
denoise_comparisons = [
    denoise_compare.job(
        family,
        streams=denoise_study.streams,
        observed=observed,
        radii=radii,
        risk=getattr(settings, family).risk,
    )
    for family, (observed, radii) in denoise_inputs.items()
]
denoise_study.figure(
    "sharp_denoise_ratios", "reporting.sharp_denoise:ratios", comparisons=denoise_comparisons
)
denoise_study.report("reporting.sharp_denoise:report", comparisons=denoise_comparisons)
