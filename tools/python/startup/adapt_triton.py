"""Gives Triton's kernels lines, names and a cache of their own, and lets it find the simulator."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from typing import Any

# In characters. A constant can be any object.
_LONGEST_SPECIALIZATION = 400


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def separate_cache(cache: Any, backend: str) -> None:
    """`cache` is the module triton.runtime.cache.

    What it saved without warpsim has no PTX in its cubins. What it saves under warpsim has other
    names, and may be linked with the simulator.
    """
    manager_for = cache.get_cache_manager
    cache.get_cache_manager = lambda key: manager_for(_digest("warpsim", backend, key))


def key_by_file(compiler: Any, _backend: str) -> None:
    """`compiler` is triton.compiler.compiler. A copy of a script would get the original's lines."""
    text_hash = compiler.ASTSource.hash

    def hash_with_file(source: Any) -> str:
        code = getattr(getattr(source.fn, "fn", None), "__code__", None)
        return _digest(text_hash(source), os.path.abspath(code.co_filename) if code else "")

    compiler.ASTSource.hash = hash_with_file


def _specialization_text(specialization: Any) -> str:
    """The element types of the pointers, and the constants: "fp32, BLOCK=1024"."""
    kinds = specialization.signature.values()
    elements = [kind[1:] for kind in kinds if isinstance(kind, str) and kind.startswith("*")]
    constants = [
        f"{name}={getattr(value, '__name__', value)}"
        for name, value in specialization.constants.items()
    ]
    return ", ".join([*dict.fromkeys(elements), *constants])[:_LONGEST_SPECIALIZATION]


def name_kernels(jit: Any, _backend: str) -> None:
    """`jit` is triton.runtime.jit. shared/support/triton_names.cpp reads these symbols."""
    plain_name = jit.JITFunction.repr

    def symbol(function: Any, specialization: Any) -> str:
        name = str(plain_name(function, specialization))
        if specialization is None:
            return name
        text = _specialization_text(specialization).encode()
        escaped = re.sub(rb"[^A-Za-z0-9]", lambda found: b"_%02x" % found[0][0], text)
        return f"{name}__triton_{escaped.decode()}"

    jit.JITFunction.repr = symbol


def _with_calling_lines(ptx: str, package: str) -> str:
    """Moves each .loc in one of Triton's files to the user's line that it was inlined at.

    Only a comment tells that: `.loc 2 263 15 // standard.py:263:15 @[ script.py:22:19 ]`.
    """
    files = re.findall(r'^\s*\.file\s+(\d+) "(.*)"', ptx, re.MULTILINE)
    users = {os.path.basename(path): n for n, path in files if not path.startswith(package)}

    def moved(directive: re.Match[str]) -> str:
        for path, line, column in re.findall(r"@\[ (.+?):(\d+):(\d+)", directive[0]):
            if directive[1] not in users.values() and (file := users.get(os.path.basename(path))):
                return f".loc\t{file} {line} {column}"
        return directive[0]

    return re.sub(r"\.loc\s+(\d+) .*", moved, ptx)


def give_lines(compiler: Any, _backend: str) -> None:
    """`compiler` is triton.backends.nvidia.compiler."""
    make_ptx = compiler.CUDABackend.make_ptx
    package = compiler.__file__.rpartition(os.path.join("backends", "nvidia"))[0]
    compiler.CUDABackend.make_ptx = lambda *given: _with_calling_lines(make_ptx(*given), package)


def find_simulator(nvidia: Any, backend: str) -> None:
    """`nvidia` is triton.backends.nvidia.driver, which builds its launchers with a C compiler."""
    if backend != "simulated":
        return
    import _warpsim_simulator as simulator

    def driver_folders() -> list[str]:
        folder = os.path.dirname(simulator.__file__)
        with contextlib.suppress(FileExistsError):
            os.symlink(simulator.library_path(), os.path.join(folder, "libcuda.so.1"))
        return [folder]

    nvidia.libcuda_dirs = driver_folders
    # conda-forge's Triton comes without cuda.h.
    nvidia.include_dirs += simulator.toolkit_includes()
    initialize = nvidia.CudaDriver.__init__

    def initialize_for_any_torch(driver: Any) -> None:
        import torch  # type: ignore[import-not-found]

        # PyTorch would have made the context.
        simulator.free(0)
        initialize(driver)
        if torch.version.cuda is None:
            import _warpsim_staging

            _warpsim_staging.detach_from_torch_cuda(driver)

    nvidia.CudaDriver.__init__ = initialize_for_any_torch
    nvidia.CudaDriver.is_active = staticmethod(lambda: True)


def time_once(testing: Any, backend: str) -> None:
    """`testing` is triton.testing."""
    if backend == "simulated":
        import _warpsim_timing

        testing.do_bench = _warpsim_timing.do_bench
        testing.do_bench_cudagraph = _warpsim_timing.do_bench_cudagraph


def _tune_anew(_tuner: Any, _key: Any, _configurations: Any, tune: Callable[[], None]) -> bool:
    """Saved timings may be those of another simulated GPU."""
    tune()
    return False


def hide_trials(autotuner: Any, backend: str) -> None:
    """`autotuner` is triton.runtime.autotuner."""
    if backend == "simulated":
        import _warpsim_timing

        autotuner.Autotuner._bench = _warpsim_timing.as_trials(autotuner.Autotuner._bench)
        autotuner.Autotuner.check_disk_cache = _tune_anew
