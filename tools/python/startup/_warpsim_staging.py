"""Lets Triton launch kernels on the tensors of a PyTorch that was built without CUDA.

Each storage is in device memory for the time of one launch, and the launch returns with its
results.
"""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Sequence
from typing import Any

import _warpsim_simulator as simulator
import torch  # type: ignore[import-not-found]


class _Pointer:
    """Stands for a tensor where Triton's launcher only asks for the address."""

    def __init__(self, address: int) -> None:
        self._address = address

    def data_ptr(self) -> int:
        return self._address


class _Stage:
    """The device's copies of some storages. Tensors that share one share its copy."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup = cleanup
        self._addresses: dict[tuple[int, int], int] = {}

    def argument(self, value: Any, name: str) -> Any:
        if isinstance(value, torch.Tensor):
            return _Pointer(self._address_of(value, name))
        if isinstance(value, tuple):
            return tuple(self.argument(part, name) for part in value)
        # A TensorDescriptor, or what triton.reinterpret gives.
        if hasattr(value, "base") and hasattr(value.base, "data_ptr"):
            value = copy.copy(value)
            value.base = self.argument(value.base, name)
        return value

    def _address_of(self, tensor: Any, name: str) -> int:
        storage = tensor.untyped_storage()
        host, size = key = storage.data_ptr(), storage.nbytes()
        if size == 0:
            return 0
        if key not in self._addresses:
            self._addresses[key] = simulator.stage(host, size, f"the tensor given as {name}")
            self._cleanup.callback(simulator.unstage, self._addresses[key], host)
        return int(self._addresses[key] + tensor.storage_offset() * tensor.element_size())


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
                launch(*map(_Stage(cleanup).argument, arguments, names))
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
