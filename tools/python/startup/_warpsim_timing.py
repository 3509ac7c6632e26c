"""Triton's benchmarks on the simulator, where one run gives the time that every repeat would."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import _warpsim_simulator as simulator

_MODES = ("min", "max", "mean", "median", "all")


@functools.cache
def _evicting_buffer(device: int) -> tuple[int, int]:
    """Its address and size. Writing it leaves nothing else in L2."""
    size = 2 * simulator.attribute(simulator.Attribute.L2_BYTES, device)
    return simulator.allocate(size), size


def _time_ms(function: Callable[[], Any], grad_to_none: Any, is_cold: bool) -> float:
    from triton.runtime import driver  # type: ignore[import-not-found]

    device = driver.active.get_current_device()
    stream = driver.active.get_current_stream(device)
    # The first call may tune, fill tables or allocate. It also warms the caches.
    with simulator.trials():
        function()
    for tensor in grad_to_none or ():
        tensor.grad = None
    if is_cold:
        simulator.clear(*_evicting_buffer(device), stream)
    start = simulator.record_event(stream)
    function()
    elapsed = simulator.take_elapsed_ms(start, simulator.record_event(stream))
    if elapsed == 0:
        simulator.note("A function that Triton timed gave the GPU no work, so its time is NaN.")
    return elapsed or math.nan


def _summary(time: float, quantiles: Sequence[float] | None, mode: str) -> float | list[float]:
    assert mode in _MODES
    if quantiles is not None:
        return time if len(quantiles) == 1 else [time] * len(quantiles)
    return [time] if mode == "all" else time


def do_bench(
    fn: Callable[[], Any],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Any = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    return _summary(_time_ms(fn, grad_to_none, is_cold=True), quantiles, return_mode)


def do_bench_cudagraph(
    fn: Callable[[], Any],
    rep: float = 20,
    grad_to_none: Any = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    return _summary(_time_ms(fn, grad_to_none, is_cold=False), quantiles, return_mode)


def as_trials(bench: Callable[..., Any]) -> Callable[..., Any]:
    """`bench` is the autotuner's method that times one configuration."""

    def bench_unreported(tuner: Any, *arguments: Any, **options: Any) -> Any:
        simulator.note(
            f"Triton's autotuner chose the configuration of {tuner.base_fn.__name__} by estimated "
            "time. Its trial launches are left out, but for their faults. "
            "TRITON_PRINT_AUTOTUNING=1 shows its choice."
        )
        with simulator.trials():
            return bench(tuner, *arguments, **options)

    return bench_unreported
