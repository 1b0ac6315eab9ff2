"""Which tokens an answer depends on, by gradient × input, and the paper's Overlap@k."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from modeling.evaluation.prompts import Prompts
from modeling.evaluation.records import Record

if TYPE_CHECKING:
    from modeling.vlm.source_model import QAPair
    from modeling.vlm.token_cache import TokenCache


def attribution(record: Record, pairs: Sequence["QAPair"], token_cache: "TokenCache") -> Tensor:
    """For each token, the sum of |gradient × value| of the answers' mean loss."""

    def compute() -> Tensor:
        tokens = record.image.tokens.detach().float().requires_grad_()
        losses = token_cache.source.losses(record.image.with_tokens(tokens), pairs)
        (gradient,) = torch.autograd.grad(losses.mean(), tokens)
        return (gradient * tokens.detach()).abs().sum(-1)

    return token_cache.derived(record.path, ["attribution", pairs], compute)


def privacy_attribution(record: Record, prompts: Prompts, token_cache: "TokenCache") -> Tensor:
    targets = record.example.targets.items()
    pairs = [prompts.privacy_pair(k, each.value) for k, each in targets]
    return attribution(record, pairs, token_cache)


def top(scores: Tensor, count: int) -> Tensor:
    return scores.topk(min(count, len(scores))).indices


def overlap(privacy: Tensor, utility: Tensor, count: int) -> float:
    first, second = (set(top(scores, count).tolist()) for scores in (privacy, utility))
    return len(first & second) / len(first | second)
