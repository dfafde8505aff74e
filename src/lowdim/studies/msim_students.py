"""Other starts for SGD, and shallow students against deep ones."""

import math

import numpy as np
import xarray as xr

from lowdim.config.msim import Objective, Separation, Starts, Variant
from lowdim.msim import network
from lowdim.msim.chaos import balanced_spectrum, chaos_tensor
from lowdim.msim.links import tanh_link
from lowdim.msim.sgd import run_sgd, scaled_step_size
from lowdim.msim.shallow import shallow_lower_bound, train_shallow
from lowdim.msim.spectral import spectral_start
from lowdim.pipeline.datasets import variable
from lowdim.pipeline.seeds import Streams

STARTS = ("uniform", "spectral")
DEEP_OBJECTIVES: tuple[Objective, ...] = ("correlation", "squared")
BOUND_ORDERS = (2, 3, 4)


def starts(streams: Streams, settings: Starts) -> xr.Dataset:
    """Paths of SGD from starts that know nothing of the teacher."""
    depth, width = settings.depth, settings.width
    step_size = scaled_step_size(settings.base_step, depth, width)
    steps = math.ceil(settings.duration / step_size)
    samples = math.ceil(settings.spectral_ratio * width ** (depth / 2))
    links = {variant.shift: tanh_link(variant.shift) for variant in settings.variants}

    def path(variant: Variant, kind: str, index: int) -> np.ndarray:
        link, rng = links[variant.shift], streams.generator("starts", *variant.key, kind, index)
        teacher = network.random_directions(depth, width, rng)
        if kind == "uniform":
            start = network.random_directions(depth, width, rng)
        else:
            start = spectral_start(link, *network.sample(link, teacher, samples, rng))
        return run_sgd(
            link, teacher, start, rng, objective=variant.objective, step_size=step_size, steps=steps
        ).overlaps

    paths = np.array(
        [
            [[path(variant, kind, index) for kind in STARTS] for variant in settings.variants]
            for index in range(settings.runs)
        ]
    )
    return xr.Dataset(
        {"overlap": variable("run case start step layer", paths, "m_j")},
        coords={
            "objective": ("case", [variant.objective for variant in settings.variants]),
            "shift": ("case", [variant.shift for variant in settings.variants]),
            "start": list(STARTS),
            "step": np.linspace(0, steps, paths.shape[3]).round().astype(int),
            "spectral_samples": samples,
        },
    )


def separation(streams: Streams, settings: Separation) -> xr.Dataset:
    """Test errors of shallow and deep students of one teacher, and the shallow lower bound."""
    link, width = tanh_link(settings.shift), settings.width
    teacher = network.random_directions(2, width, streams.generator("separation", "teacher"))
    test_rng = streams.generator("separation", "test")
    inputs, labels = network.sample(link, teacher, settings.test_points, test_rng)
    spectra = [balanced_spectrum(chaos_tensor(link, teacher, order)) for order in BOUND_ORDERS]

    def shallow(neurons: int) -> float:
        rng = streams.generator("separation", "shallow", neurons)
        fit = train_shallow(
            link, teacher, neurons, rng, batches=settings.batches, batch_size=settings.batch_size
        )
        return np.mean((fit(teacher[0] @ inputs) - labels) ** 2)

    def deep(objective: Objective, index: int) -> float:
        rng = streams.generator("separation", "deep", objective, index)
        student = network.favourable_start(teacher, width**-0.5, rng)
        for phase in settings.schedule:
            step_size = scaled_step_size(phase.base_step, 2, width)
            run = run_sgd(
                link,
                teacher,
                student,
                rng,
                objective=objective,
                step_size=step_size,
                steps=phase.steps,
            )
            student = run.students[-1]
        return np.mean((network.output(link, student, inputs) - labels) ** 2)

    def quarter_bound(size: int, index: int) -> float:
        other = network.random_directions(2, size, streams.generator("separation", size, index))
        return shallow_lower_bound([balanced_spectrum(chaos_tensor(link, other, 2))], size // 4)

    deep_errors = [[deep(o, i) for i in range(settings.deep_runs)] for o in DEEP_OBJECTIVES]
    bounds = [shallow_lower_bound(spectra, neurons) for neurons in settings.neurons]
    quarter_bounds = [
        [quarter_bound(size, index) for index in range(settings.bound_teachers)]
        for size in settings.bound_widths
    ]
    return xr.Dataset(
        {
            "shallow_error": variable("neurons", list(map(shallow, settings.neurons)), "test MSE"),
            "bound": variable("neurons", bounds, "lower bound from the chaoses 2 to 4"),
            "deep_error": variable("objective run", deep_errors, "test MSE of the deep student"),
            "quarter_bound": variable(
                "width teacher", quarter_bounds, "lower bound from chaos 2, for d/4 neurons"
            ),
        },
        coords={
            "neurons": settings.neurons,
            "objective": list(DEEP_OBJECTIVES),
            "width": settings.bound_widths,
        },
    )
