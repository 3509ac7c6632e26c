"""Lets a PyTorch with CUDA run on the simulator, and gives its extensions' kernels their lines."""

from __future__ import annotations

import functools
import inspect
import os
from typing import Any


def compute_operators(torch: Any, backend: str) -> None:
    if backend != "simulated" or torch.version.cuda is None:
        return
    import _warpsim_operators as operators
    import _warpsim_simulator as simulator

    if simulator.is_checked():
        # Inside the allocator's large blocks, no access would be out of bounds.
        os.environ.setdefault("PYTORCH_NO_CUDA_MEMORY_CACHING", "1")
    operators.compute_on_cpu(operators.Cuda())
    # These lead to operators that a CPU lacks.
    torch._C._set_cudnn_enabled(False)
    torch._C._set_sdp_use_flash(False)
    torch._C._set_sdp_use_mem_efficient(False)
    torch._C._set_sdp_use_cudnn(False)
    # PyTorch would first ask NVIDIA's management library, which knows only real GPUs.
    torch.cuda._device_count_nvml = lambda: -1


def adapt_extensions(extensions: Any, backend: str) -> None:
    """`extensions` is torch.utils.cpp_extension."""
    from _warpsim_lines import placed

    usual_folder = extensions._get_build_directory
    load_inline = extensions.load_inline
    package = os.path.dirname(os.path.dirname(extensions.__file__))

    def own_folder(name: str, verbose: bool) -> Any:
        # What was built without warpsim has no lines, and may have no PTX.
        return usual_folder(os.path.join("warpsim-" + backend, name), verbose)

    @functools.wraps(load_inline)
    def load_placed(*arguments: Any, **options: Any) -> Any:
        call = inspect.signature(load_inline).bind(*arguments, **options)
        if sources := call.arguments.get("cuda_sources"):
            texts = [sources] if isinstance(sources, str) else sources
            call.arguments["cuda_sources"] = [placed(text, package) for text in texts]
        return load_inline(*call.args, **call.kwargs)

    extensions._get_build_directory = own_folder
    extensions.load_inline = load_placed
