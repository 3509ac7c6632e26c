"""Holds PyTorch's operators on the simulated GPU against the same on the CPU.

A PyTorch without CUDA has no such device, so its spare device type is given the simulator's memory.
"""

import contextlib
import copy
import ctypes

import torch


def add_spare_device():
    import _warpsim_operators as operators
    import _warpsim_simulator as simulator
    from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

    class Spare(operators.Cuda):
        device_type = "spare"
        dispatch_key = "PrivateUse1"

        def operators(self):
            return torch._C._dispatch_get_registrations_for_dispatch_key("CPU")

        def stream_of(self, device):
            return contextlib.nullcontext(0)

        def next_seed(self, device, generator):
            return 1

        def is_plain_copy(self, to, source):
            return False

    def on_cpu(operator):
        return lambda *some, **named: operator._op_dk(torch._C.DispatchKey.CPU, *some, **named)

    def place(tensor, size, stride):
        last = sum((count - 1) * step for count, step in zip(size, stride))
        length = (last + 1) * tensor.element_size() if all(size) else 0
        storage = torch._C._construct_storage_from_data_pointer(
            simulator.allocate(length), tensor.device, length
        )
        return set_storage(tensor, storage, 0, size, stride)

    def empty_strided(size, stride, dtype=None, **_):
        tensor = torch._C._acc.create_empty_tensor((0,), dtype or torch.float32)
        return place(tensor, size, stride)

    def empty(size, dtype=None, memory_format=None, **_):
        like = torch.empty(size, memory_format=memory_format, device="meta")
        return empty_strided(size, like.stride(), dtype)

    def resize(tensor, size, **_):
        if tuple(size) != tensor.shape:
            place(tensor, size, torch.empty(size, device="meta").stride())
        return tensor

    def item(tensor):
        result = torch.empty((), dtype=tensor.dtype)
        arguments = (result.data_ptr(), tensor.data_ptr(), tensor.element_size(), 4)
        simulator.call("cudaMemcpy", *map(ctypes.c_void_p, arguments))
        return result.item()

    _setup_privateuseone_for_python_backend("spare")
    aten = torch.ops.aten
    set_storage = on_cpu(aten.set_.source_Storage_storage_offset)
    library = operators.compute_on_cpu(Spare())
    kernels = {"empty.memory_format": empty, "empty_strided": empty_strided, "resize_": resize}
    for name in ("as_strided", "view", "_reshape_alias", "view_as_real", "unfold"):
        kernels[name] = on_cpu(getattr(aten, name).default)
    for name, kernel in {**kernels, "_local_scalar_dense": item}.items():
        library.impl(name, kernel, "PrivateUse1")
    return "spare:0"


def numbers(device, *shape):
    return (torch.arange(torch.Size(shape).numel(), device=device) * 7 % 11).reshape(shape) / 4


def views(device):
    whole = numbers(device, 6, 8)
    part = whole[1:5, ::2]
    assert part.mul_(3) is part
    whole.T[7].add_(whole[:, 0])
    whole[0, :3] = -1
    whole[whole > 6] = 0
    return whole, part, whole.T.contiguous(), whole[torch.tensor([4, 0])]


def outputs(device):
    values, grown = numbers(device, 4, 5), torch.empty(0, device=device)
    assert torch.add(values, 2, out=grown) is grown
    torch.neg(values[0], out=values[1])
    largest, places = values.max(dim=1)
    return grown, values, largest, places, values.nonzero(), torch.cat([values, grown]).sort()[0]


def scalars(device):
    whole = torch.arange(9, device=device)
    picked = torch.where(whole > 4, 1.5, whole)
    return whole % 4, whole & 5, whole >> 1, whole / 2, 2**whole, picked, whole * torch.tensor(3)


def types(device):
    values = numbers(device, 8, 8)
    halves, turned = values.half(), torch.complex(values, values.T)
    return halves @ halves, halves.softmax(1, torch.float32), turned.conj() @ turned, values.int()


LAYERS = torch.nn.Sequential(
    torch.nn.Conv2d(1, 2, 3),
    torch.nn.BatchNorm2d(2),
    torch.nn.ReLU(),
    torch.nn.MaxPool2d(2),
    torch.nn.Flatten(),
    torch.nn.LayerNorm(8),
    torch.nn.Linear(8, 3),
)


def training(device):
    model = copy.deepcopy(LAYERS).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    labels = torch.tensor([0, 2, 1, 1]).to(device)
    for _ in range(2):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(numbers(device, 4, 1, 6, 6)), labels)
        loss.backward()
        optimizer.step()
    return loss, *model.state_dict().values()


device = "cuda" if torch.version.cuda else add_spare_device()
for case in (views, outputs, scalars, types, training):
    for got, wanted in zip(case(device), case("cpu"), strict=True):
        assert not got.is_cpu
        torch.testing.assert_close(got.cpu(), wanted)
    print(case.__name__)

state = torch.get_rng_state()
assert 0.4 < torch.rand(1000, device=device).mean().item() < 0.6
assert torch.equal(state, torch.get_rng_state())
try:
    torch.ones(2, device=device) + torch.ones(2)
except RuntimeError as error:
    print(str(error).partition(",")[0])
