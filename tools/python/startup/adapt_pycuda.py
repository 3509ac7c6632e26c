"""Tells nvcc where the text of a PyCUDA SourceModule stands in the user's files.

PyCUDA compiles a temporary copy of it, whose lines no report could show.
"""

from __future__ import annotations

import hashlib
import os
import traceback
from typing import Any

from _warpsim_lines import line_directive, placed


def _own_generator(package: str) -> str | None:
    """The nearest module of PyCUDA's among the callers, if the kernel is PyCUDA's own work."""
    callers = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    modules = [
        os.path.splitext(os.path.relpath(path, package))[0]
        for path in callers
        if path.startswith(package + os.sep)
    ]
    generators = [module for module in modules if module not in ("compiler", "tools")]
    # The body of an ElementwiseKernel is the user's, unless another module asked for it.
    return generators[0] if set(generators) - {"elementwise"} else None


def _placed(source: str, package: str) -> str:
    if generator := _own_generator(package):
        # A path in the package makes it a library's code.
        return line_directive(1, os.path.join(package, generator + ".cu")) + "\n" + source
    return placed(source, package)


def give_lines(compiler: Any, backend: str) -> None:
    """`compiler` is the module pycuda.compiler."""
    compile_plain = compiler.compile_plain
    package = os.path.dirname(compiler.__file__)

    def compile_placed(source: Any, options: list[str], *others: Any, **named: Any) -> Any:
        text = _placed(str(source), package)
        # PyCUDA's cache goes by the options and the preprocessed text, which has no #line. What it
        # saved without warpsim has no lines, and no PTX.
        key = hashlib.sha256((backend + text).encode()).hexdigest()
        return compile_plain(text, [*options, f"-DWARPSIM_CACHE_KEY={key}"], *others, **named)

    compiler.compile_plain = compile_placed
