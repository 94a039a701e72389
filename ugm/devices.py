"""The device to compute on, and the other processes under torchrun."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, distributed
from torch.nn.functional import hardshrink


def pick_device(device: str | torch.device | None) -> torch.device:
    try:
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if chosen.type == "cuda" and chosen.index is None:
            chosen = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.zeros(1, device=chosen).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use the device {device}: {str(error).splitlines()[0]}") from None
    return chosen


def fast_in_bfloat16(cpu: Mapping[str, object]) -> bool:
    """Intel's AVX-512 has bfloat16 too, but at about half the speed of float32."""
    by_amd = str(cpu.get("cpu_name")).startswith("AMD")
    return bool(cpu.get("amx_bf16") or (by_amd and cpu.get("avx512_bf16")))


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware is faster in it. It needs no loss scaling."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
        native = device.type == "cpu" and fast_in_bfloat16(capabilities)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def without_tiny_gradients(logits: Tensor) -> Tensor:
    """A sure softmax sends back subnormal numbers, which are very slow on Intel CPUs."""
    if logits.requires_grad:
        logits.register_hook(lambda gradient: hardshrink(gradient, 1e-15))  # type: ignore[no-untyped-call]
    return logits


class Team(NamedTuple):
    """This process's place among those that train together. Only rank 0 writes the run."""

    rank: int = 0
    size: int = 1

    def total(self, values: Tensor) -> Tensor:
        """The sum over all processes, each of which must call this."""
        if self.size > 1:
            distributed.all_reduce(values)
        return values

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
