"""Finds where a string of CUDA C++ stands in the user's files, and tells nvcc."""

from __future__ import annotations

import glob
import linecache
import os
import traceback
from collections import Counter, defaultdict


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


def line_directive(number: int, path: str) -> str:
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'#line {number} "{quoted}"'


def placed(source: str, package: str) -> str:
    """The source with a #line directive, if a file has most of it: a template's lines differ."""
    lines = source.split("\n")
    matches = ((*_best_shift(lines, path), path) for path in _candidate_files(package))
    count, shift, path = max(matches, key=lambda match: match[0], default=(0, 0, ""))
    if count == 0 or 2 * count < sum(map(_is_telling, lines)):
        return source
    first = max(0, 1 - shift)
    lines.insert(first, line_directive(first + shift, path))
    return "\n".join(lines)
