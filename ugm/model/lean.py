"""A faster form of a transformer's attention, for CPUs with bfloat16 but no matrix unit."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import TorchFunctionMode


def attention(queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
    """Head by head, so that the scores stay in the cache. Centring the keys changes no softmax,
    and leaves the scores small enough for bfloat16."""
    queries = queries * (scale or queries.shape[-1] ** -0.5)
    keys = keys - keys.mean(2, keepdim=True)
    images = [
        torch.stack([(q @ k.T).softmax(1) @ v for q, k, v in zip(*heads, strict=True)], 1)
        for heads in zip(queries, keys, values, strict=True)
    ]
    return torch.stack(images).transpose(1, 2)


class Lean(TorchFunctionMode):
    """Within it, torch's own calls take that form."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function is scaled_dot_product_attention and len(args) == 3 and args[0].ndim == 4:
            others = (value for name, value in kwargs.items() if name != "scale")
            if not any(isinstance(value, Tensor) or value for value in others):
                return attention(args[0], args[1], args[2], kwargs.get("scale"))
        return function(*args, **kwargs)


def where_faster(device: torch.device) -> AbstractContextManager[Any]:
    """To be entered under `mixed_precision`."""
    halved = device.type == "cpu" and torch.is_autocast_enabled("cpu")
    if not halved or torch.is_grad_enabled() or torch.cpu.get_capabilities().get("amx_bf16"):
        return nullcontext()
    return Lean()
