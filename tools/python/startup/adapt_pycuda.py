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


def _placed(source: str, package: str) -> str:
    """The source with a #line directive, if a file has most of it: a template's lines differ."""
    lines = source.split("\n")
    matches = ((*_best_shift(lines, path), path) for path in _candidate_files(package))
    count, shift, path = max(matches, key=lambda match: match[0], default=(0, 0, ""))
    if count == 0 or 2 * count < sum(map(_is_telling, lines)):
        return source
    first = max(0, 1 - shift)
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    lines.insert(first, f'#line {first + shift} "{quoted}"')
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
