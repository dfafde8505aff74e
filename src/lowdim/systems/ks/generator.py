"""Write the kernel's Python module for one grid, and have numba compile it once."""

import atexit
import hashlib
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

from numba import njit

from lowdim.systems.ks import etdrk4, kernel, long_kernel, transforms
from lowdim.systems.ks.modes import highest_mode
from lowdim.systems.ks.symbols import Complex, Real, statements

MARKER = "# The generated code goes here.\n"
SIGNATURE = "void(f8[::1], f8[:, ::1], f8[:, ::1], i8)"
# What both templates end with. The state is both `memory[0]` and the start of `work`.
ADVANCE = """
from lowdim.systems.ks.etdrk4 import STAGES, finish_stage

def advance(work, memory, table, steps):
    for _ in range(steps):
        for number in range(STAGES):
            squared_gradient(work)
            finish_stage(number, work, memory, table)
"""
# The time to compile a line without loops grows faster than its length.
LONGEST_UNROLLED = 256


def source(points: int, dimension: int, lanes: int) -> str:
    """The text of the grid's template, completed with the sizes and the functions on lines."""
    size, width = transforms.fast_size(points), 2 * highest_mode(points) + 1
    parts = [f"POINTS, WIDTH, DIMENSION, LANES = {size}, {width}, {dimension}, {lanes}"]
    template: ModuleType
    if points <= LONGEST_UNROLLED:
        template, functions = kernel, _unrolled(size, width)
    else:
        radices = _radices(size // 2)
        template, functions = long_kernel, _passes(radices)
        parts.append(f"RADICES = {radices}")
    parts += ["\n    ".join([f"@inline\ndef {name}:", *body]) for name, body in functions.items()]
    return inspect.getsource(template).replace(MARKER, "\n\n\n".join(parts) + "\n\n") + ADVANCE


def _radices(size: int) -> tuple[int, ...]:
    """The butterflies' sizes. numba does not vectorise the stores of a butterfly of 8."""
    radix = next(r for r in (5, 4, 3, 2, 1) if size % r == 0)
    return (*_radices(size // radix), radix) if size > 1 else ()


def _passes(radices: tuple[int, ...]) -> dict[str, list[str]]:
    """The functions that `long_kernel` lacks: its complex transform, and the transpose."""
    functions = {f"butterfly{r}(line)": statements(transforms.butterfly, 2 * r) for r in radices}

    def loop(radix: int, read: str, write: str) -> list[str]:
        line = ", ".join(f"({read}).real, ({read}).imag".format(j=j) for j in range(radix))
        results = [f"complex(y[{2 * j}], y[{2 * j + 1}])" for j in range(radix)]
        writes = "; ".join(write.format(j=j, z=z) for j, z in enumerate(results))
        return [f"for i in range(HALF // {radix}): y = butterfly{radix}(({line})); {writes}"]

    scatter, gather = [], list[str]()
    for number, radix in enumerate(radices):
        far = f"i + {{j}} * (HALF // {radix})"
        before, after = f"work, {number % 2}, {far}", f"work, {1 - number % 2}, {radix} * i + {{j}}"
        twiddle = f"get(work, TWIDDLES + {number}, {far}) * " if number < len(radices) - 1 else ""
        scatter += loop(radix, f"get({before})", f"put({after}, {twiddle}{{z}})")
        gather[:0] = loop(radix, f"{twiddle}get({after})", f"put({before}, {{z}})")
    return functions | {"scatter(work)": scatter, "gather(work)": gather}


def _unrolled(points: int, width: int) -> dict[str, list[str]]:
    """The functions that `kernel` lacks."""

    def paired(line: list[Real]) -> list[Complex]:
        return [Complex(line[0], line[0] * 0.0), *map(Complex, line[1::2], line[2::2])]

    def flat(modes: list[Complex]) -> list[Real]:
        return [modes[0].real, *(part for mode in modes[1:] for part in (mode.real, mode.imag))]

    def each(size: int, item: str) -> list[str]:
        return [f"return ({', '.join(item.format(j=j) for j in range(size))},)"]

    functions = {
        "synthesise(line)": statements(lambda c: transforms.synthesise(paired(c), points), width),
        "analyse(line)": statements(lambda x: flat(transforms.analyse(x, width // 2 + 1)), points),
        "differentiate(line)": statements(
            lambda c: flat([mode * (1j * k) for k, mode in enumerate(paired(c))]), width
        ),
        "square(line)": each(points, "line[{j}] * line[{j}]"),
        "add_square(total, line)": each(points, "total[{j}] + line[{j}] * line[{j}]"),
    }
    for kind, size in (("modes", width), ("values", points)):
        functions[f"read_{kind}(work, at, stride)"] = each(size, "work[at + {j} * stride]")
        functions[f"write_{kind}(work, at, stride, line)"] = [
            f"work[at + {j} * stride] = line[{j}]" for j in range(size)
        ]
    return functions


@cache
def compiled(points: int, dimension: int, lanes: int) -> tuple[Callable[..., None], kernel.Floats]:
    """The kernel's `advance` for one grid, and a work array for it to copy.

    The module is named by the digest of all the code that it runs, so numba's cache beside it is
    never stale. It runs from memory, so that processes can write its file at once without a lock.
    """
    text = source(points, dimension, lanes)
    code = text + inspect.getsource(etdrk4) + inspect.getsource(kernel)
    path = _cache_folder() / f"lowdim_ks_{hashlib.sha256(code.encode()).hexdigest()[:32]}.py"
    if not path.exists() or path.read_bytes() != text.encode():  # new, or torn by a kill
        path.write_bytes(text.encode())
    module = sys.modules[path.stem] = ModuleType(path.stem)
    exec(compile(text, path, "exec"), vars(module))
    return njit(SIGNATURE, cache=True, nogil=True)(module.advance), module.blank_work()


def _cache_folder() -> Path:
    """The user's cache folder, or a private one for this process if that cannot be written."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lowdim"
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # The latter: a user without a home.
        folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
