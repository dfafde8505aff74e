"""Turn a recorded program into machine code for this processor, once."""

import contextlib
import ctypes
import fcntl
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from lowdim.systems.ks.tracing import Program

_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, ctypes.c_int64)
_ALIGNMENT = 64


def vector_lanes() -> int:
    """How many rollouts to integrate side by side."""
    return 8 if llvm.get_host_cpu_features().get("avx512f") else 4


def aligned_zeros(*shape: int) -> NDArray[np.float64]:
    """Zeros that start on a cache line, as the vector loads require."""
    size = 8 * int(np.prod(shape))
    raw = np.zeros(size + _ALIGNMENT, dtype=np.uint8)
    start = -raw.ctypes.data % _ALIGNMENT
    return raw[start : start + size].view(np.float64).reshape(shape)


class Executable:
    """A compiled program. It keeps no state, so threads may share it."""

    def __init__(self, program: Program) -> None:
        self.workspace_shape = (program.workspace_size, program.lanes)
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        # The small code model reads constants relative to the code, which saves registers. It
        # needs both in one block of memory, as llvmlite's own memory manager (lmm) keeps them.
        machine = target.create_target_machine(
            processor, features, reloc="pic", codemodel="small", jit=True
        )
        source = program.source
        code = _cached(
            f"{llvm.llvm_version_info} {target.triple} {processor} {features}\n{source}",
            lambda: machine.emit_object(llvm.parse_assembly(source)),
        )
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, use_lmm=True)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()

    def run(self, name: str, *arrays: NDArray[np.float64], count: int) -> None:
        """Call a function on its two contiguous arrays and a workspace."""
        function = _SIGNATURE(self._engine.get_function_address(name))
        function(*(array.ctypes.data for array in arrays), count)


def _cached(key: str, build: Callable[[], bytes]) -> bytes:
    """The result of `build`, kept in the user's cache folder under the digest of `key`.

    A lock makes concurrent processes wait for the first. A checksum exposes a torn file, which
    is built again. Where the folder cannot be written, each process compiles for itself.
    """
    code = None
    with contextlib.suppress(OSError, RuntimeError):  # The latter: a user without a home.
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lowdim"
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"ks-{hashlib.sha256(key.encode()).hexdigest()}").open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            checksum, stored = file.read(32), file.read()
            if checksum == hashlib.sha256(stored).digest():
                return stored
            code = build()
            file.truncate(0)
            file.write(hashlib.sha256(code).digest() + code)
    return code or build()
