"""Local projection along single Kuramoto-Sivashinsky trajectories (Section 4.4).

The states of one trajectory depend on each other, so no gate is run and nothing is certified.
"""

import numpy as np
import xarray as xr

from lowdim.config.ks import Case, Trajectory
from lowdim.geometry.moments import Array, principal_axes
from lowdim.geometry.projection import Projections, local_project
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams
from lowdim.studies.ks_balls import calibrate, design_radius
from lowdim.studies.ks_rollouts import initial_fields
from lowdim.systems.ks.fields import sensor_states
from lowdim.systems.views import averaged_views, calibration_pairs

DISPLAY_AXES = 3
# Trajectories in memory at once. It cannot change a value.
BATCH = 8


def sample_times(settings: Trajectory) -> list[Array]:
    """The design, pilot and anchor times, each rounded to a whole step."""

    def spaced(first: float, last: float) -> Array:
        return np.linspace(first, last, round((last - first) / settings.spacing) + 1)

    design, pilot = spaced(*settings.design_window)[:-1], spaced(*settings.pilot_window)
    anchors = np.linspace(*settings.anchor_window, settings.anchors)
    return [settings.dt * np.round(times / settings.dt) for times in (design, pilot, anchors)]


def follow(streams: Streams, cases: list[Case], settings: Trajectory) -> xr.Dataset:
    """Integrate, observe, project and score every start of cases that share their sensors."""
    times = sample_times(settings)
    sections = np.cumsum([len(part) for part in times[:-1]])
    by_case = []
    for case in cases:
        by_start: list[xr.Dataset] = []
        for first in range(0, settings.starts, BATCH):
            starts = range(settings.starts)[first : first + BATCH]
            states = sensor_states(
                initial_fields(streams, case, "trajectory", starts, settings.initial_rms),
                length=case.length,
                dt=settings.dt,
                times=np.concatenate(times),
                sensors=case.sensors,
            )
            for start, path in zip(starts, states, strict=True):
                rng = streams.generator(case.label, "trajectory", "noise", start)
                design, pilot, anchors = np.split(path, sections)
                by_start.append(_experiment(design, pilot, anchors, settings, rng))
        by_case.append(xr.concat(by_start, "start").expand_dims(case=[case.label]))
    followed = xr.concat(by_case, "case").assign_coords(time=times[-1])
    return followed.assign_attrs(pilot_size=len(times[1]))


def _project(
    design: Array, pilot: Array, anchors: Array, pairs: Array, settings: Trajectory
) -> Projections:
    """The fit, which sees observations alone."""
    _, margin = calibrate(pairs, settings.views, len(pilot) + len(anchors), settings.risk)
    return local_project(pilot, anchors, design_radius(design, settings.radius_multiplier), margin)


def _experiment(
    design: Array, pilot: Array, anchors: Array, settings: Trajectory, rng: np.random.Generator
) -> xr.Dataset:
    """One trajectory's record, from its clean states."""
    ambient = anchors.shape[1]
    coordinate_sd = settings.noise_sd / np.sqrt(ambient)
    seen_design, seen_pilot, seen_anchors = (
        averaged_views(states, coordinate_sd, rng, settings.views)
        for states in (design, pilot, anchors)
    )
    calibration_states = np.resize(design, (settings.calibration_pairs, ambient))
    pairs = calibration_pairs(calibration_states, coordinate_sd, rng)
    fit = _project(seen_design, seen_pilot, seen_anchors, pairs, settings)

    principal = principal_axes(seen_pilot)
    # A pilot that spans fewer axes than the display leaves the other coordinates at zero.
    axes = np.pad(principal.axes, ((0, 0), (0, DISPLAY_AXES)))[:, :DISPLAY_AXES]
    compared = np.stack([anchors, fit.points])
    input_error, projection_error, size = np.linalg.norm(
        [seen_anchors - anchors, fit.points - anchors, anchors], axis=-1
    )
    rank = np.where(fit.emitted, fit.rank, np.nan)
    return xr.Dataset(
        {
            "input_error": variable("time", input_error, "sensor RMSE of the observation"),
            "projection_error": variable("time", projection_error, "sensor RMSE of the projection"),
            "state_norm": variable("time", size, "RMS of the clean field at the sensors"),
            "rank": variable("time", rank, "mean-crossing rank of the core"),
            "reason": variable("time", fit.reason, "why there is no projection"),
            "core_size": variable("time", fit.core_size, "pilot states certainly in the ball"),
            "display": variable(
                "source time axis",
                (compared - principal.mean) @ axes,
                "coordinates on the leading principal axes of the observed pilot",
            ),
            "final_state": variable("source sensor", compared[:, -1], "state at the last anchor"),
        },
        coords={"source": ["reference", "projection"]},
    )
