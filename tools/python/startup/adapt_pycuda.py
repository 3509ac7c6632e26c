"""Tells nvcc where the text of a PyCUDA SourceModule stands in the user's files.

PyCUDA compiles a temporary copy of it, whose lines no report could show.
"""

from __future__ import annotations

import glob
import hashlib
import linecache
import os
import traceback
from collections import Counter, defaultdict
from typing import Any


def _candidate_files(package: str) -> list[str]:
    """The files of the callers, the nearest first, and then the .cu files beside them."""
    callers = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    own = (package + os.sep, os.path.dirname(__file__) + os.sep, "<")
    files = [os.path.abspath(path) for path in callers if not path.startswith(own)]
    for folder in dict.fromkeys([*map(os.path.dirname, files), os.getcwd()]):
        files += sorted(glob.glob(os.path.join(glob.escape(folder), "*.cu")))
    return list(dict.fromkeys(files))


def _best_shift(lines: list[str], path: str) -> tuple[int, int]:
    """How many of the lines stand in the file, and what to add to an index for their numbers."""
    numbers = defaultdict(list)
    for number, text in enumerate(linecache.getlines(path), 1):
        numbers[text.strip()].append(number)
    shifts = Counter(
        number - index
        for index, text in enumerate(lines)
        if _is_telling(text)
        for number in numbers[text.strip()]
    )
    return next(((count, shift) for shift, count in shifts.most_common(1)), (0, 0))


def _is_telling(line: str) -> bool:
    return line.strip() not in ("", "{", "}", 'extern "C" {')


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


def _line_directive(number: int, path: str) -> str:
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'#line {number} "{quoted}"'


def _placed(source: str, package: str) -> str:
    """The source with a #line directive, if a file has most of it: a template's lines differ."""
    if generator := _own_generator(package):
        # A path in the package makes it a library's code.
        return _line_directive(1, os.path.join(package, generator + ".cu")) + "\n" + source
    lines = source.split("\n")
    matches = ((*_best_shift(lines, path), path) for path in _candidate_files(package))
    count, shift, path = max(matches, key=lambda match: match[0], default=(0, 0, ""))
    if count == 0 or 2 * count < sum(map(_is_telling, lines)):
        return source
    first = max(0, 1 - shift)
    lines.insert(first, _line_directive(first + shift, path))
    return "\n".join(lines)


def give_lines(compiler: Any, backend: str) -> None:
    """`compiler` is the module pycuda.compiler."""
    compile_plain = compiler.compile_plain
    package = os.path.dirname(compiler.__file__)

    def compile_placed(source: Any, options: list[str], *others: Any, **named: Any) -> Any:
        placed = _placed(str(source), package)
        # PyCUDA's cache goes by the options and the preprocessed text, which has no #line. What it
        # saved without warpsim has no lines, and no PTX.
        key = hashlib.sha256((backend + placed).encode()).hexdigest()
        return compile_plain(placed, [*options, f"-DWARPSIM_CACHE_KEY={key}"], *others, **named)

    compiler.compile_plain = compile_placed
