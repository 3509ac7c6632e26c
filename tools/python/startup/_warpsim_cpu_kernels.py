"""Runs an operator on the CPU with arguments that were meant for its CUDA kernel."""

from __future__ import annotations

import functools
from typing import Any

import torch  # type: ignore[import-not-found]
from _warpsim_simulator import Pipe

_HALVES = (torch.float16, torch.bfloat16)
# The left factor of each, whose last axis is summed over.
_PRODUCTS = {
    "aten::mm": "self",
    "aten::bmm": "self",
    "aten::addmm": "mat1",
    "aten::baddbmm": "batch1",
    "aten::_int_mm": "self",
}
_SOFTMAX_GRADIENTS = ("aten::_softmax_backward_data", "aten::_log_softmax_backward_data")


def _with_numbers_as_tensors(overload: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """The dispatcher hands Python a number for a tensor that wraps one. Few operators take that."""
    schema = overload._schema
    if torch._C._should_allow_numbers_as_tensors(schema.name.removeprefix("aten::")):
        return arguments
    result = dict(arguments)
    tensors = [value for value in arguments.values() if isinstance(value, torch.Tensor)]
    for parameter in schema.arguments:
        number = arguments.get(parameter.name)
        if isinstance(number, (int, float, complex)) and "Tensor" in str(parameter.type):
            kind = torch.result_type(tensors[0], number)
            result[parameter.name] = torch.tensor(number, dtype=kind, device="cpu")
    return result


@functools.cache
def _kernel_of(overload: Any) -> Any:
    if any(
        torch._C._dispatch_has_kernel_for_dispatch_key(overload.name(), key)
        for key in ("CPU", "CompositeExplicitAutograd", "CompositeImplicitAutograd")
    ):
        return overload
    from torch._decomp import decomposition_table  # type: ignore[import-not-found]

    if overload not in decomposition_table:
        raise NotImplementedError(
            f"warpsim cannot compute {overload.name()}: PyTorch has it only for a GPU."
        )
    return decomposition_table[overload]


def _widened(value: Any) -> Any:
    return value.float() if isinstance(value, torch.Tensor) and value.dtype in _HALVES else value


def run(overload: Any, arguments: dict[str, Any], positional: int) -> Any:
    """The first `positional` of the arguments were given without their names."""
    name = overload._schema.name
    arguments = _with_numbers_as_tensors(overload, arguments)
    narrowed_to = None
    # Only a GPU's softmax changes the type, and a CPU's products of halves are slow.
    if arguments.get("half_to_float"):
        arguments = {**arguments, "self": _widened(arguments["self"]), "half_to_float": False}
    elif name in _SOFTMAX_GRADIENTS and not overload._schema.is_mutable:
        narrowed_to = arguments["input_dtype"]
        arguments = {**arguments, "input_dtype": arguments["output"].dtype}
    elif name in _PRODUCTS and not overload._schema.overload_name:
        kinds = {value.dtype for value in arguments.values() if isinstance(value, torch.Tensor)}
        if len(kinds) == 1 and kinds.issubset(_HALVES):
            (narrowed_to,) = kinds
            arguments = {key: _widened(value) for key, value in arguments.items()}
    items = list(arguments.items())
    result = _kernel_of(overload)(
        *(value for _, value in items[:positional]), **dict(items[positional:])
    )
    return result if narrowed_to is None else result.to(narrowed_to)


def arithmetic_of(name: str, arguments: dict[str, Any], result: Any) -> tuple[float, Pipe]:
    """The operations of a product or a convolution. Memory limits the other operators."""
    if name in _PRODUCTS:
        factor = arguments[_PRODUCTS[name]]
        terms = factor.shape[-1]
    elif name == "aten::convolution":
        factor = arguments["weight"]
        terms = factor.shape[1:].numel()
    else:
        return 0, Pipe.FP32
    if factor.dtype in _HALVES:
        pipe = Pipe.TENSOR_HALF
    elif factor.dtype == torch.int8:
        pipe = Pipe.TENSOR_BYTE
    elif factor.dtype == torch.float64:
        pipe = Pipe.FP64
    else:
        pipe = Pipe.FP32
    return 2 * terms * result.numel(), pipe
