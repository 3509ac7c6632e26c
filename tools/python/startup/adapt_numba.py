"""Has Numba compile kernels and device functions with line information.

Numba has no environment variable for that. Its NUMBA_CUDA_DEBUGINFO also changes the code.
"""

from typing import Any


def adapt(dispatcher: Any, backend: str) -> None:
    """`dispatcher` is the module numba.cuda.dispatcher."""
    compile_cuda = dispatcher.compile_cuda
    index_key = dispatcher.CUDACache._index_key

    def compile_with_lines(*arguments: Any, **options: Any) -> Any:
        # Debug information has the lines, and excludes this option.
        if not options.get("debug"):
            options["lineinfo"] = True
        return compile_cuda(*arguments, **options)

    def own_index_key(*arguments: Any, **options: Any) -> Any:
        # What cache=True saved without warpsim has no lines, and no PTX. What it saves under
        # warpsim is not for a GPU.
        return (*index_key(*arguments, **options), "warpsim " + backend)

    dispatcher.compile_cuda = compile_with_lines
    dispatcher.CUDACache._index_key = own_index_key
