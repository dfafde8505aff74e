"""The population predictions for the multiscale single-index model, at finite width.

Every dataset here is a table with one row for each teacher, along the dimension ``trial``.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from lowdim.config.msim import Chaos, Energies, Flows, Proxy, Sizes, Spectral, Stein
from lowdim.msim import network, proxy, stein
from lowdim.msim.chains import largest_crossing
from lowdim.msim.chaos import balanced_spectrum, chaos_tensor, leading_chaos
from lowdim.msim.correlation import chaos_energies, correlation_and_gradient, limit_energies
from lowdim.msim.flows import gradient_flow, landscape, maximiser
from lowdim.msim.links import Link, tanh_link
from lowdim.msim.quadrature import Grid
from lowdim.msim.spectral import simulate_empirical_stein, unfolding_estimate
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Name, Streams

# A flow is censored after this multiple of the ODE's hitting time.
FLOW_PATIENCE = 3
SPECTRUM_POINTS = 120
# The joint quadrature costs the square of the modes, and these give tanh(x + 1) to 1e-5.
JOINT_GRID = Grid(modes=20, reach=9.0)

Row = dict[str, Any]


def _trials(
    streams: Streams, shifts: list[float], sizes: Sizes, *names: Name
) -> Iterator[tuple[Row, Link, np.ndarray, np.random.Generator]]:
    """For each link, width and repeat: the row's labels, the link, a teacher and its stream."""
    for shift in shifts:
        link = tanh_link(shift)
        for width in sizes.widths:
            for index in range(sizes.repeats):
                rng = streams.generator(*names, shift, sizes.depth, width, index)
                teacher = network.random_directions(sizes.depth, width, rng)
                yield {"shift": shift, "depth": sizes.depth, "width": width}, link, teacher, rng


def _table(rows: list[Row], **columns: str | tuple[str, str]) -> xr.Dataset:
    """``columns`` gives each variable's description, after the name of its axis if it has one.

    Rows that are short along that axis are missing there. Other keys become coordinates.
    """
    variables = {}
    for name, column in columns.items():
        values = [row[name] for row in rows]
        if isinstance(column, str):
            variables[name] = variable("trial", values, column)
        else:
            length = max(map(len, values))
            padded = [[*value, *[math.nan] * (length - len(value))] for value in values]
            variables[name] = variable(["trial", column[0]], padded, column[1])
    labels = {key: ("trial", [row[key] for row in rows]) for key in rows[0] if key not in columns}
    return xr.Dataset(variables, coords=labels)


def stein_levels(streams: Streams, settings: Stein) -> xr.Dataset:
    """What is left of the Stein tensor after the spike, and after each further level."""
    rows = []
    # Normalised points of the cube have bounded coordinates, whose high moments settle sooner.
    # They are only needed for a link with every level, so not for the odd one.
    for prior, shifts in (("sphere", settings.shifts), ("cube", [s for s in settings.shifts if s])):
        for sizes in settings.sizes:
            for row, link, teacher, rng in _trials(streams, shifts, sizes, "stein", prior):
                if prior == "cube":
                    teacher = network.normalise(rng.uniform(-1, 1, teacher.shape))
                tensor = stein.stein_tensor(link, teacher)
                spike, first = (stein.explicit_level(link, tensor, order) for order in (0, 1))
                coefficient = stein.first_level_coefficient(link, sizes.depth)
                row |= {
                    "prior": prior,
                    "distance": tensor.distance(spike),
                    "limit": abs(coefficient) * math.sqrt(3 * (sizes.depth - 1)),
                    "after_first": tensor.distance(spike + first),
                    "residual": [tensor.residual(order) for order in range(sizes.depth)],
                    "rank": [stein.rank_bound(sizes.depth, order) for order in range(sizes.depth)],
                }
                rows.append(row)
    return _table(
        rows,
        distance="|S - S[0]|",
        limit="the limit of sqrt(d) |S - S[0]| on the sphere",
        after_first="|S - S[0] - S[1]|",
        residual=("level", "distance of S from the span of the profiles with |n| <= q"),
        rank=("level", "the bound on the rank of level q"),
    )


def _first_crossing(sizes: np.ndarray, overlaps: np.ndarray, target: float) -> float:
    """Where the overlaps first reach the target, linear in log n; infinite if they never do."""
    if overlaps.max() < target:
        return math.inf
    after = int(np.argmax(overlaps >= target))
    around = slice(max(after - 1, 0), after + 1)
    return math.exp(np.interp(target, overlaps[around], np.log(sizes[around])))


def spectral_threshold(streams: Streams, settings: Spectral) -> xr.Dataset:
    """The least overlap of the unfolding estimate, along nested samples."""
    ratios = settings.smallest_ratio * 2 ** (np.arange(settings.half_octaves + 1) / 2)
    rows = []
    for sizes in settings.sizes:
        for row, link, teacher, rng in _trials(streams, settings.shifts, sizes, "spectral"):
            rounded = np.ceil(ratios * row["width"] ** (sizes.depth / 2)).astype(int)
            counts, positions = np.unique(rounded, return_inverse=True)
            tensors = simulate_empirical_stein(link, teacher, counts.tolist(), rng)
            estimates = np.array([unfolding_estimate(tensor) for tensor in tensors])
            least = np.abs(network.overlaps(teacher, estimates)).min(axis=1)
            needed = _first_crossing(counts, least, settings.target)
            rows.append(row | {"overlap": least[positions], "needed": needed})
    return _table(
        rows,
        overlap=("ratio", "least absolute overlap at n = ratio d^(K/2)"),
        needed="samples to reach the target; infinite if censored",
    ).assign_coords(ratio=ratios)


def staircase(streams: Streams, settings: list[Chaos]) -> xr.Dataset:
    """A singular value inside each plateau of a chaos, and the error of the chain formula."""
    rows = []
    for case in settings:
        crossings = np.arange(1, largest_crossing(case.depth, case.order) + 1)
        for row, link, teacher, _ in _trials(streams, [case.shift], case, "chaos", case.order):
            chaos = chaos_tensor(link, teacher, case.order)
            spectrum = balanced_spectrum(chaos)
            chaos -= leading_chaos(link, teacher, case.order)
            ranks = np.geomspace(1, len(spectrum), SPECTRUM_POINTS).round().astype(int)
            row |= {
                "order": case.order,
                # Beyond the last singular value of the symmetric part there are only zeros.
                "plateau": np.append(spectrum, 0).take(row["width"] ** crossings // 4, mode="clip"),
                "chain_error": np.linalg.norm(chaos) / np.linalg.norm(spectrum),
                "rank": ranks,
                "spectrum": spectrum[ranks - 1],
            }
            rows.append(row)
    table = _table(
        rows,
        plateau=("crossing", "singular value number floor(d^rho / 4) + 1"),
        chain_error="relative Frobenius error of the sum over coalescence chains",
        rank=("point", "position in the spectrum"),
        spectrum=("point", "singular value of the balanced flattening"),
    )
    return table.assign_coords(crossing=np.arange(1, table.sizes["crossing"] + 1))


def energies(streams: Streams, settings: Energies) -> xr.Dataset:
    """Chaos energies beside their Gaussian limits."""
    sizes, order = settings.sizes, settings.order
    rows = [
        row
        | {
            "energy": chaos_energies(link, teacher, order)[1:],
            "limit": limit_energies(link, sizes.depth, order)[1:],
        }
        for row, link, teacher, _ in _trials(streams, settings.shifts, sizes, "energies")
    ]
    return _table(
        rows, energy=("order", "Lambda_R"), limit=("order", "its Gaussian limit")
    ).assign_coords(order=np.arange(1, order + 1))


def proxy_errors(streams: Streams, settings: Proxy) -> xr.Dataset:
    """The errors of q_K at a fixed overlap, and of A_j (1 - m_j^2) at overlaps d^(-1/2)."""
    rows = []
    for row, link, teacher, rng in _trials(streams, settings.shifts, settings.sizes, "proxy"):
        strong = network.favourable_start(teacher, settings.overlap, rng)
        value = correlation_and_gradient(link, teacher, strong, grid=JOINT_GRID)[0]
        limit = proxy.layer_correlations(link, network.overlaps(teacher, strong))[-1]
        weak = network.favourable_start(teacher, row["width"] ** -0.5, rng)
        gradient = correlation_and_gradient(link, teacher, weak, grid=JOINT_GRID)[1]
        velocity = network.overlaps(teacher, gradient)
        predicted = proxy.overlap_velocity(link, network.overlaps(teacher, weak), "correlation")
        drift_error = np.abs(velocity / predicted - 1).max()
        rows.append(row | {"value_error": abs(value - limit), "drift_error": drift_error})
    return _table(
        rows, value_error="|L - q_K|", drift_error="largest relative error of dm_j/dt over layers"
    )


def flows(streams: Streams, settings: Flows) -> xr.Dataset:
    """Hitting times of the population flows, and the floors at which they rest."""
    rows = []
    for sizes in settings.sizes:
        objective, target = sizes.objective, settings.target
        for row, link, teacher, rng in _trials(streams, settings.shifts, sizes, "flow", objective):
            weak = row["width"] ** -0.5
            predicted = proxy.hitting_time(link, [weak] * sizes.depth, target, objective)
            field = landscape(link, teacher, objective, grid=JOINT_GRID)
            start = network.favourable_start(teacher, weak, rng)
            limit = FLOW_PATIENCE * predicted
            hit = gradient_flow(field, start, limit, target=target, tolerance=1e-4).hit
            row |= {
                "objective": objective,
                "time": math.inf if hit is None else hit,
                "ode_time": predicted,
                "floor": np.max(
                    1 - network.overlaps(teacher, maximiser(field, tolerance=1e-6)) ** 2
                ),
            }
            rows.append(row)
    return _table(
        rows,
        time="time to reach the target; infinite if censored",
        ode_time="the same for the overlap ODE",
        floor="largest 1 - m_j^2 at the resting point",
    )
