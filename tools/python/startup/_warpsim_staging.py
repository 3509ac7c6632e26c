"""Lets Triton launch kernels on the tensors of a PyTorch that was built without CUDA.

Each storage is in device memory for the time of one launch, and the launch returns with its
results.
"""

from __future__ import annotations

import contextlib
import copy
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import _warpsim_simulator as simulator
import torch  # type: ignore[import-not-found]

# Triton compiles wider accesses for a pointer that is a multiple of this.
_ALIGNMENT = 16


class _Pointer:
    """Stands for a tensor where Triton's launcher only asks for the address."""

    def __init__(self, address: int) -> None:
        self._address = address

    def data_ptr(self) -> int:
        return self._address


@dataclasses.dataclass
class _Range:
    """Bytes of the host's that are staged in one piece."""

    start: int
    end: int
    label: str


def _with_tensors_replaced(value: Any, name: str, replace: Callable[[Any, str], Any]) -> Any:
    if isinstance(value, torch.Tensor):
        return replace(value, name)
    if isinstance(value, tuple):
        return tuple(_with_tensors_replaced(part, name, replace) for part in value)
    # A TensorDescriptor, or what triton.reinterpret gives.
    if hasattr(value, "base") and hasattr(value.base, "data_ptr"):
        value = copy.copy(value)
        value.base = _with_tensors_replaced(value.base, name, replace)
    return value


def _range_of(tensor: Any, name: str) -> _Range:
    storage = tensor.untyped_storage()
    start, size = storage.data_ptr(), storage.nbytes()
    holder = "the tensor" if size == tensor.nbytes else "the storage of the tensor"
    return _Range(start - start % _ALIGNMENT, start + size, f"{holder} given as {name}")


def _merged(ranges: list[_Range]) -> list[_Range]:
    """Two storages can overlap, such as those of two slices of a NumPy array."""
    merged: list[_Range] = []
    for one in sorted(ranges, key=lambda one: one.start):
        if merged and one.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, one.end)
        elif one.start < one.end:
            merged.append(one)
    return merged


def _staged(
    arguments: Sequence[Any], names: Sequence[str], cleanup: contextlib.ExitStack
) -> list[Any]:
    """The arguments, with the device's copies in place of the tensors."""
    named = list(zip(arguments, names, strict=True))
    ranges: list[_Range] = []
    for value, name in named:
        _with_tensors_replaced(value, name, lambda *found: ranges.append(_range_of(*found)))
    copies: list[tuple[_Range, int]] = []
    for one in _merged(ranges):
        address = simulator.stage(one.start, one.end - one.start, one.label)
        cleanup.callback(simulator.unstage, address, one.start)
        copies.append((one, address))

    def pointer_to(tensor: Any, _name: str) -> _Pointer:
        host = tensor.data_ptr()
        places = (at + host - one.start for one, at in copies if one.start <= host < one.end)
        return _Pointer(next(places, 0))

    return [_with_tensors_replaced(value, name, pointer_to) for value, name in named]


def staging(launcher_class: Any) -> Any:
    """A class of launchers like the one given, which also take the host's tensors."""

    def make_launcher(source: Any, metadata: Any) -> Any:
        launcher = launcher_class(source, metadata)
        launch = launcher.launch
        parameters = [str(name) for name in source.signature]

        def launch_staged(*arguments: Any) -> None:
            # Before the kernel's own arguments come the launch's, with its scratch memory.
            names: Sequence[str] = ["scratch"] * (len(arguments) - len(parameters)) + parameters
            with contextlib.ExitStack() as cleanup:
                launch(*_staged(arguments, names, cleanup))
                simulator.call("cudaDeviceSynchronize")

        launcher.launch = launch_staged
        return launcher

    return make_launcher


def _capability(device: int) -> tuple[int, int]:
    major = simulator.attribute(simulator.Attribute.MAJOR, device)
    return major, simulator.attribute(simulator.Attribute.MINOR, device)


def detach_from_torch_cuda(driver: Any) -> None:
    """Has an instance of Triton's CudaDriver ask the simulator what it would ask torch.cuda."""
    driver.get_current_device = simulator.current_device
    driver.set_current_device = lambda device: simulator.call("cudaSetDevice", device)
    driver.get_device_capability = _capability
    driver.get_current_stream = lambda _device: 0
    driver.get_active_torch_device = lambda: torch.device("cpu")
    # Scripts ask with the index of that device, which has none.
    properties = driver.utils.get_device_properties
    driver.utils.get_device_properties = lambda device: properties(device or 0)
    driver.launcher_cls = staging(driver.launcher_cls)
