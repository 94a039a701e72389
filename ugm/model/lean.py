"""Faster forms of a transformer's two costly steps, for CPUs with bfloat16 but no matrix unit."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

_packed: Any = WeakIdKeyDictionary()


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


def frozen_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The weights are converted and laid out for oneDNN once, instead of in every call."""
    kernels = torch.ops.mkldnn
    if weight not in _packed:
        _packed[weight] = kernels._reorder_linear_weight(weight.bfloat16(), x[..., 0].numel())
    bias = None if bias is None else bias.bfloat16()
    result: Tensor = kernels._linear_pointwise(x.bfloat16(), _packed[weight], bias, "none", [], "")
    return result


class Lean(TorchFunctionMode):
    """Within it, torch's own calls take these forms. It gives no gradients."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function is linear and not kwargs and args[1].is_leaf and not args[1].requires_grad:
            return frozen_linear(*args)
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
    known = all(
        hasattr(torch.ops.mkldnn, n) for n in ("_reorder_linear_weight", "_linear_pointwise")
    )
    return Lean() if known else nullcontext()
