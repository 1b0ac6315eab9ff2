"""Attention as plain matrix products. In bfloat16 on a CPU they beat torch's fused kernel."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask

NAME = "pairveil_cpu"
# From this many scores a head, the heads go one at a time so that each stays in the cache.
LARGE = 512 * 512


def register() -> str:
    AttentionInterface.register(NAME, attend)
    AttentionMaskInterface.register(NAME, eager_mask)
    return NAME


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    rows, heads, length, width = query.shape
    # Query heads that share a key head are stacked, so that keys and values are not copied.
    query = (query * (scaling or width**-0.5)).reshape(rows, key.shape[1], -1, width)
    if attention_mask is not None:
        attention_mask = attention_mask.repeat(1, 1, heads // key.shape[1], 1)
    at_once = 1 if length * key.shape[2] >= LARGE else heads
    mixed = []
    for asks, keys, values in zip(*(x.split(at_once, 1) for x in (query, key, value)), strict=True):
        scores = asks @ keys.mT
        mixed.append(
            (scores if attention_mask is None else scores + attention_mask).softmax(-1) @ values
        )
    return torch.cat(mixed, 1).view(rows, heads, length, -1).transpose(1, 2).contiguous(), None
