"""Write the kernel's Python module for one grid, and have numba compile it once."""

import atexit
import fcntl
import hashlib
import importlib.util
import inspect
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from numba import njit

from lowdim.systems.ks import etdrk4, kernel, transforms
from lowdim.systems.ks.modes import highest_mode
from lowdim.systems.ks.symbols import Complex, Real, statements

MARKER = "# The generated code goes here.\n"
SIGNATURE = "void(f8[::1], f8[:, ::1], f8[:, ::1], i8)"
# A transform has about n·(sum of n's prime factors)/2 operations, and compiling grows faster.
LONGEST_UNROLLED = 4096


def can_unroll(points: int) -> bool:
    """Whether a line is short enough for the kernel: up to 256 points, fewer with large primes."""
    return points * sum(transforms.prime_factors(points)) <= LONGEST_UNROLLED


def source(points: int, dimension: int, lanes: int) -> str:
    """The text of `kernel`, completed with the sizes and the functions on lines."""
    width = 2 * highest_mode(points) + 1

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
    parts = [f"POINTS, WIDTH, DIMENSION, LANES = {points}, {width}, {dimension}, {lanes}"]
    parts += ["\n    ".join([f"@inline\ndef {name}:", *body]) for name, body in functions.items()]
    return inspect.getsource(kernel).replace(MARKER, "\n\n\n".join(parts) + "\n\n")


@cache
def compiled(points: int, dimension: int, lanes: int) -> tuple[Callable[..., None], int]:
    """The kernel's `advance` for one grid, and the size of its work array.

    The module is named by the digest of all the code that it runs, so numba's cache beside it is
    never stale. A lock makes concurrent processes wait for the first and load its result.
    """
    text = source(points, dimension, lanes)
    digest = hashlib.sha256((text + inspect.getsource(etdrk4)).encode()).hexdigest()
    path = _cache_folder() / f"lowdim_ks_{digest[:32]}.py"
    with path.open("a+", encoding="utf-8", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if file.read() != text:  # new, or torn by a kill
            file.truncate(0)
            file.write(text)
            file.flush()
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec and spec.loader
        module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return njit(SIGNATURE, cache=True, nogil=True)(module.advance), module.WORK_SIZE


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
