"""Runs at the start of every Python process under warpsim, from a folder first on PYTHONPATH.

It only watches for Numba, PyCUDA, Triton and PyTorch, to adapt them once they are imported, and
then runs the sitecustomize that it hides. It imports nothing that Python has not loaded already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_FOLDER = os.path.dirname(__file__)
# tools/python/hooks.cpp reads the file that says that one of these was not found.
_PACKAGES = ("numba", "pycuda")
# The file and the function that adapt each module, once that has been imported.
_ADAPTERS = {
    "numba.cuda.cudaimpl": ("adapt_numba.py", "name_shared_arrays"),
    "numba.cuda.debuginfo": ("adapt_numba.py", "agree_with_nvrtc"),
    "numba.cuda.dispatcher": ("adapt_numba.py", "give_lines"),
    "pycuda.compiler": ("adapt_pycuda.py", "give_lines"),
    "torch": ("adapt_torch.py", "compute_operators"),
    "torch.utils.cpp_extension": ("adapt_torch.py", "adapt_extensions"),
    "triton.backends.nvidia.compiler": ("adapt_triton.py", "give_lines"),
    "triton.backends.nvidia.driver": ("adapt_triton.py", "find_simulator"),
    "triton.compiler.compiler": ("adapt_triton.py", "key_by_file"),
    "triton.runtime.autotuner": ("adapt_triton.py", "hide_trials"),
    "triton.runtime.cache": ("adapt_triton.py", "separate_cache"),
    "triton.runtime.jit": ("adapt_triton.py", "name_kernels"),
    "triton.testing": ("adapt_triton.py", "time_once"),
}
# The adapters import these from this folder, which is not left on the path.
_OWN_PREFIX = "_warpsim_"


def _adapt(module: "ModuleType") -> None:
    import runpy

    backend = "simulated" if "WARPSIM_RUNTIME" in os.environ else "measured"
    file, function = _ADAPTERS[module.__name__]
    try:
        runpy.run_path(os.path.join(_FOLDER, file))[function](module, backend)
    except (AttributeError, OSError) as error:
        lack = "warpsim: note: The report may lack lines or names from %s: %s\n"
        sys.stderr.write(lack % (module.__name__, error))


def _note_missing(package: str) -> None:
    try:
        with open(os.path.join(_FOLDER, package + ".missing"), "w") as note:
            note.write(sys.executable)
    except OSError:
        pass  # The run has ended, and this process outlives it.


class _Watcher:
    """An import finder that leaves the finding of all but warpsim's modules to the others."""

    def __init__(self) -> None:
        # numba-cuda's own finder asks all finders again.
        self._being_found = set()  # type: set[str]

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name.startswith(_OWN_PREFIX):
            from importlib.machinery import PathFinder

            return PathFinder.find_spec(name, [_FOLDER])
        if (name not in _ADAPTERS and name not in _PACKAGES) or name in self._being_found:
            return None
        self._being_found.add(name)
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        finally:
            self._being_found.discard(name)
        if spec is None and name in _PACKAGES:
            _note_missing(name)
        if spec is not None and spec.loader is not None and name in _ADAPTERS:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: "ModuleType") -> None:
                execute(module)
                if module.__name__ == name:
                    _adapt(module)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def _run_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != _FOLDER]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


sys.meta_path.insert(0, _Watcher())
_run_hidden_sitecustomize()
