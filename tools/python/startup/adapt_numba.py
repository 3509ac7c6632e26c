"""Has Numba compile kernels and device functions with line information.

Numba has no environment variable for that. Its NUMBA_CUDA_DEBUGINFO also changes the code.
"""

import traceback
import warnings
from typing import Any


def name_shared_arrays(lowering: Any, _backend: str) -> None:
    """Names the memory of `tile = cuda.shared.array(...)` after the variable, for findings."""
    unique_symbol = lowering._get_unique_smem_id

    def named_symbol(prefix: str) -> Any:
        frames = (frame for frame, _ in traceback.walk_stack(None))
        caller = next((frame for frame in frames if frame.f_code.co_name == "lower_inst"), None)
        target = getattr(caller and caller.f_locals.get("inst"), "target", None)
        name = getattr(target, "unversioned_name", "")
        # The rest of a symbol, from "_$_" on, is not shown.
        return unique_symbol(name + "_$" if name.isascii() and name.isidentifier() else prefix)

    lowering._get_unique_smem_id = named_symbol


def agree_with_nvrtc(debuginfo: Any, _backend: str) -> None:
    """Lets link-time optimization join Numba's code and NVRTC's when both have lines.

    LLVM refuses modules that differ in how a flag is to be merged. For the version of the debug
    information, NVRTC asks for an error (1), and Numba for a warning.
    """
    builder = debuginfo.CUDADIBuilder
    set_flags = builder._set_module_flags

    def set_agreeing_flags(self: Any) -> None:
        set_flags(self)
        flags = self.module.get_named_metadata("llvm.module.flags").operands
        for index, flag in enumerate(flags):
            _, name, value = flag.operands
            if name.string == "Debug Info Version":
                flags[index] = self.module.add_metadata([self._const_int(1), name, value])
        flags[:] = dict.fromkeys(flags)

    builder._set_module_flags = set_agreeing_flags


def give_lines(dispatcher: Any, backend: str) -> None:
    """`dispatcher` is the module numba.cuda.dispatcher."""
    compile_cuda = dispatcher.compile_cuda
    index_key = dispatcher.CUDACache._index_key

    def compile_with_lines(*arguments: Any, **options: Any) -> Any:
        # Debug information has the lines, and excludes this option.
        if options.get("debug") or options.get("lineinfo"):
            return compile_cuda(*arguments, **options)
        try:
            with warnings.catch_warnings():
                # It is about functions such as those that vectorize generates, and the user has
                # not asked for their lines.
                warnings.filterwarnings("ignore", ".*Could not find source for function")
                return compile_cuda(*arguments, **{**options, "lineinfo": True})
        except Exception as error:
            if type(error).__name__ == "TypingError":
                raise
        # Numba cannot describe every type, such as a tuple of empty tuples. Any other error comes
        # again, as it would without warpsim.
        return compile_cuda(*arguments, **options)

    def own_index_key(*arguments: Any, **options: Any) -> Any:
        # What cache=True saved without warpsim has no lines, and no PTX. What it saves under
        # warpsim is not for a GPU.
        return (*index_key(*arguments, **options), "warpsim " + backend)

    dispatcher.compile_cuda = compile_with_lines
    dispatcher.CUDACache._index_key = own_index_key
