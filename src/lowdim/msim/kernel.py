"""The compiled SGD loop, on the reduced sampler.

Both networks see a mode-1 fibre of X only through its components s along w_1 and z along
e = (theta_1 - m_1 w_1) / c, where c = sqrt(1 - m_1^2): the student sees s and the teacher
m_1 s + c z. If b are the weights that back-propagation gives the fibres, the tangent gradient
in w_1 is (sum b z) e + |b| P xi, with xi one standard Gaussian vector and P the projection off
w_1 and e. That is exact in law, and costs O(d^(K-1)) a step where X has d^K entries.

Drawing s and z and evaluating the link are nearly all of the work. So normals come from
Box-Muller on a counter-based generator, with no branch or library call in the way of SIMD, and
the link comes from its table. All is in one file because numba's cache tracks only that file.
"""

import math

import numpy as np
from numba import njit

# Reassociation lets sums vectorise. Infinities and NaNs keep their meaning.
_compile = njit(cache=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"})
# Left in the order written: the bit tricks rely on exact cancellation.
_exact = njit(cache=True, error_model="numpy", fastmath={"contract"})

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_BITS_OF_ONE = np.uint64(0x3FF0000000000000)
_BITS_OF_ROOT_HALF = 0x3FE6A09E667F3BCD
# Taylor coefficients in x^2, highest first, of artanh(x) / x, sin(x) / x and cos(x).
_ARTANH = tuple(1 / (2 * k + 1) for k in reversed(range(8)))
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(7)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(8)))


@_exact
def _uniform(state: np.uint64) -> float:
    """The SplitMix64 output of this state, as a float in [1, 2)."""
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.uint64((bits >> np.uint64(12)) | _BITS_OF_ONE).view(np.float64)


@_exact
def _horner(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for index in range(len(coefficients)):
        total = total * x + coefficients[index]
    return total


@_exact
def _log(x: float) -> float:
    """log x = k log 2 + 2 artanh((y - 1) / (y + 1)), where x = 2^k y and 1/2 <= y^2 < 2."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _BITS_OF_ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    return np.int32(exponent) * math.log(2) + 2 * ratio * _horner(_ARTANH, ratio * ratio)


@_exact
def fill_normals(state: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Fill two vectors of one length with standard normals, and advance ``state[0]`` (uint64)."""
    start = state[0]
    for i in range(len(first)):
        counter = start + np.uint64(2 * i + 1) * _GOLDEN
        first[i] = math.sqrt(-2 * _log(2 - _uniform(counter)))
    for i in range(len(first)):
        counter = start + np.uint64(2 * i + 2) * _GOLDEN
        # A quarter of the angle keeps the series short; it is then doubled twice.
        angle = (_uniform(counter) - 1.5) * (math.pi / 2)
        sine, cosine = angle * _horner(_SINE, angle * angle), _horner(_COSINE, angle * angle)
        sine, cosine = 2 * sine * cosine, 1 - 2 * sine * sine
        radius = first[i]
        first[i] = radius * (1 - 2 * sine * sine)
        second[i] = radius * 2 * sine * cosine
    state[0] = start + np.uint64(2 * len(first)) * _GOLDEN


@_exact
def _look_up(cubics: np.ndarray, cells_per_unit: float, point: float) -> tuple[float, float]:
    """The link and its slope at a point. The table's end cells reach to infinity."""
    position = point * cells_per_unit + len(cubics) // 2
    inside = position if position > 0 else 0.0  # also takes a NaN to a valid cell
    last = len(cubics) - 1.0
    cell = np.floor(inside if inside < last else last)
    row, x = np.uint32(np.int32(cell)), position - cell
    inner = cubics[row, 2] + x * cubics[row, 3]
    middle = cubics[row, 1] + x * inner
    return cubics[row, 0] + x * middle, cells_per_unit * (middle + x * (inner + x * cubics[row, 3]))


@_exact
def apply_link(cubics: np.ndarray, cells_per_unit: float, values: np.ndarray) -> None:
    """Replace preactivations by activations."""
    for i in range(len(values)):
        values[i] = _look_up(cubics, cells_per_unit, values[i])[0]


@_exact
def apply_link_with_slopes(
    cubics: np.ndarray, cells_per_unit: float, values: np.ndarray, slopes: np.ndarray
) -> None:
    """Replace preactivations by activations, and write the link's slopes there."""
    for i in range(len(values)):
        values[i], slopes[i] = _look_up(cubics, cells_per_unit, values[i])


@_compile
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@_compile
def _contract(below: np.ndarray, direction: np.ndarray, above: np.ndarray) -> None:
    rows = below.reshape(len(above), len(direction))
    for row in range(len(above)):
        total = 0.0
        for i in range(len(direction)):
            total += rows[row, i] * direction[i]
        above[row] = total


@_compile
def _back_propagate(
    upstream: np.ndarray,
    direction: np.ndarray,
    below: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Write this layer's gradient, and turn the slopes below into derivatives of the output."""
    shape = (len(upstream), len(direction))
    activations, factors = below.reshape(shape), slopes.reshape(shape)
    gradient[:] = 0
    for row in range(len(upstream)):
        weight = upstream[row]
        for i in range(len(direction)):
            gradient[i] += weight * activations[row, i]
            factors[row, i] *= weight * direction[i]


@_compile
def _retract(direction: np.ndarray, gradient: np.ndarray, rate: float) -> None:
    """w <- normalise(w + rate * the tangent part of the gradient) (equation 149)."""
    radial = _dot(direction, gradient)
    for i in range(len(direction)):
        direction[i] += rate * (gradient[i] - radial * direction[i])
    scale = 1 / math.sqrt(_dot(direction, direction))
    for i in range(len(direction)):
        direction[i] *= scale


@_compile
def advance(
    teacher: np.ndarray,
    student: np.ndarray,
    teacher_cubics: np.ndarray,
    student_cubics: np.ndarray,
    cells_per_unit: float,
    residual: bool,
    step_size: float,
    steps: int,
    target: float,
    state: np.ndarray,
) -> int:
    """Update ``student`` in place until ``steps`` are taken or all overlaps reach ``target``.

    The student's gradient is weighted by the label, or with ``residual`` by the label minus its
    own output. Returns the number of steps taken.
    """
    depth, width = teacher.shape
    # Layer r fills [edges[r], edges[r + 1]) of each buffer, with the next index running fastest.
    edges = np.zeros(depth + 1, np.int64)
    for layer in range(depth):
        edges[layer + 1] = edges[layer] + width ** (depth - 1 - layer)
    taught, learnt, slopes = np.empty(edges[-1]), np.empty(edges[-1]), np.empty(edges[-1])
    fibres, half = edges[1], (width + 1) // 2
    hidden, missing, noise = np.empty(fibres), np.empty(width), np.empty(2 * half)
    gradient = np.empty(width)

    for step in range(steps):
        least = overlap = _dot(teacher[0], student[0])
        for layer in range(1, depth):
            least = min(least, _dot(teacher[layer], student[layer]))
        if least >= target:
            return step

        for i in range(width):
            missing[i] = teacher[0, i] - overlap * student[0, i]
        gap = math.sqrt(_dot(missing, missing))
        # At w_1 = theta_1 there is no direction e, and the formula holds with e = 0.
        scale = 1 / gap if gap > 1e-9 else 0.0
        for i in range(width):
            missing[i] *= scale

        fill_normals(state, learnt[:fibres], hidden)
        for i in range(fibres):
            taught[i] = overlap * learnt[i] + gap * hidden[i]
        for layer in range(depth):
            low, high = edges[layer], edges[layer + 1]
            if layer:
                _contract(taught[edges[layer - 1] : low], teacher[layer], taught[low:high])
                _contract(learnt[edges[layer - 1] : low], student[layer], learnt[low:high])
            apply_link(teacher_cubics, cells_per_unit, taught[low:high])
            apply_link_with_slopes(
                student_cubics, cells_per_unit, learnt[low:high], slopes[low:high]
            )

        rate = step_size * (taught[-1] - learnt[-1] if residual else taught[-1])
        for layer in range(depth - 1, 0, -1):
            start, low, high = edges[layer - 1], edges[layer], edges[layer + 1]
            _back_propagate(
                slopes[low:high], student[layer], learnt[start:low], slopes[start:low], gradient
            )
            _retract(student[layer], gradient, rate)

        weights = slopes[:fibres]
        spread = math.sqrt(_dot(weights, weights))
        fill_normals(state, noise[:half], noise[half:])
        along = _dot(weights, hidden) - spread * _dot(missing, noise)
        for i in range(width):
            gradient[i] = along * missing[i] + spread * noise[i]
        _retract(student[0], gradient, rate)
    return steps
