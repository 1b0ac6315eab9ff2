"""The paper's baselines: hide the tokens that matter most to a record's true private values."""

import random
from dataclasses import replace

import torch
from torch import Tensor

from modeling.defences.base import Context, Defence
from modeling.evaluation.attribution import privacy_attribution, top
from modeling.evaluation.records import Record
from modeling.vlm.packing import EncodedImage


class HardMask(Defence):
    adjustable = True

    def protect(self, record: Record, context: Context) -> EncodedImage:
        scores = privacy_attribution(record, context.prompts, context.token_cache)
        count = round(context.settings.masked_tokens * self.strength)
        return self.mask(record, top(scores, count), context)

    def mask(self, record: Record, chosen: Tensor, context: Context) -> EncodedImage:
        image = record.image
        return image.with_tokens(image.tokens.index_fill(0, chosen, 0))


class AttentionMask(HardMask):
    def mask(self, record: Record, chosen: Tensor, context: Context) -> EncodedImage:
        bias = torch.zeros(len(record.image.tokens))
        bias[chosen] = context.settings.attention_bias
        return replace(record.image, attention_bias=bias)


class GaussianMask(HardMask):
    def mask(self, record: Record, chosen: Tensor, context: Context) -> EncodedImage:
        tokens = record.image.tokens
        seed = random.Random(f"{context.seed} {record.example.id}").getrandbits(63)
        generator = torch.Generator().manual_seed(seed)
        noise = tokens.float().std() * torch.randn(tokens[chosen].shape, generator=generator)
        return record.image.with_tokens(tokens.index_copy(0, chosen, noise.to(tokens)))
