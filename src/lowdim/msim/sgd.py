"""Online spherical SGD: one fresh sample a step, all layers at once (equation 149)."""

import math
from dataclasses import dataclass

import numpy as np

from lowdim.msim import kernel, network
from lowdim.msim.links import CELLS_PER_UNIT, IDENTITY, Link
from lowdim.msim.memory import require_memory
from lowdim.msim.objectives import Objective, check_objective


@dataclass(frozen=True)
class Run:
    """A student's path: ``students[i]``, of shape (K, d), is its state after ``steps[i]`` steps.

    ``hit`` is the step at which every overlap first reached the target, where the run ended. It
    is None if there was no target, or if the run was censored.
    """

    teacher: np.ndarray
    steps: np.ndarray
    students: np.ndarray
    hit: int | None

    @property
    def overlaps(self) -> np.ndarray:
        """m_j at each record, of shape (records, K)."""
        return network.overlaps(self.teacher, self.students)

    def mixed_moment(self, teacher_power: int, student_power: int) -> np.ndarray:
        """S_j^(p,q) = sum_a theta_j(a)^p w_j(a)^q at each record, of shape (records, K)."""
        return network.overlaps(self.teacher**teacher_power, self.students**student_power)


def scaled_step_size(base: float, depth: int, width: int) -> float:
    """eta = eta_0 d^(-K/2) upsilon, where upsilon is 1 / log d at K = 2 and 1 otherwise."""
    return base * width ** (-depth / 2) / (math.log(width) if depth == 2 else 1)


def run_sgd(
    link: Link,
    teacher: np.ndarray,
    start: np.ndarray,
    rng: np.random.Generator,
    *,
    objective: Objective,
    step_size: float,
    steps: int,
    records: int = 50,
    target: float | None = None,
    table_tolerance: float = 1e-6,
) -> Run:
    """Train a student on the reduced sampler, which has the law of `dense_step` repeated.

    The start and up to ``records`` evenly spaced states are kept; their number does not affect
    the path. The link is evaluated from ``link.table``, and refused if that is off by more than
    ``table_tolerance``.
    """
    check_objective(objective)
    teacher = network.as_directions(teacher)
    student = network.as_directions(start, like=teacher).copy()
    if not (0 < step_size < math.inf and steps >= 1 and records >= 1):
        raise ValueError("step_size, steps and records must be positive and finite.")
    if target is not None and not -1 <= target <= 1:
        raise ValueError(f"The target is an overlap, between -1 and 1, not {target}.")
    if not link.table.value_error <= table_tolerance:
        raise ValueError(
            f"The link's table is off by {link.table.value_error:.2g}. Smooth the link, move its "
            f"kinks to multiples of 1/{CELLS_PER_UNIT}, or raise table_tolerance."
        )
    depth, width = teacher.shape
    marks = np.linspace(0, steps, min(records, int(steps)) + 1).round().astype(int)
    require_memory(f"A first layer of shape {width}^{depth - 1}", width ** (depth - 1), copies=7)
    require_memory(f"A path of {len(marks)} records", len(marks) * teacher.size, copies=2)

    student_link = IDENTITY if objective == "linear" else link
    goal = math.inf if target is None else float(target)
    state = rng.integers(2**64, size=1, dtype=np.uint64)
    taken, students, hit = [0], [student.copy()], None
    for mark in marks[1:]:
        wanted = int(mark) - taken[-1]
        done = kernel.advance(
            teacher,
            student,
            link.table.cubics,
            student_link.table.cubics,
            float(CELLS_PER_UNIT),
            objective == "squared",
            float(step_size),
            wanted,
            goal,
            state,
        )
        if not (np.abs(np.linalg.norm(student, axis=1) - 1) < 1e-6).all():
            raise FloatingPointError(f"SGD overflowed by step {mark}. Lower step_size.")
        if done:
            taken.append(taken[-1] + done)
            students.append(student.copy())
        if done < wanted or network.overlaps(teacher, student).min() >= goal:
            hit = taken[-1]
            break
    return Run(teacher, np.array(taken), np.array(students), hit)


def dense_step(
    link: Link,
    student: np.ndarray,
    inputs: np.ndarray,
    labels: np.ndarray,
    *,
    objective: Objective,
    step_size: float,
) -> np.ndarray:
    """One step on given data, of shape (batch, d, ..., d), with the batch's mean gradient."""
    check_objective(objective)
    student_link = IDENTITY if objective == "linear" else link
    outputs, gradients = network.output_and_gradient(student_link, student, inputs)
    weights = labels - outputs if objective == "squared" else labels
    gradient = np.tensordot(weights, gradients, axes=1) / len(inputs)
    return network.normalise(student + step_size * network.tangent(student, gradient))
