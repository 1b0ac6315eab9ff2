"""Put several questions behind one image in a single sequence.

Each question is a branch. It attends to the image and to itself, and counts its positions from the
end of the image, so the decoder computes what it would for that question alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

PADDING = -1
PREFIX = 0
FIRST_BRANCH = 1


@dataclass(frozen=True)
class EncodedImage:
    """An image as the decoder gets it: visual tokens in the slots of the prompt's opening ids."""

    tokens: Tensor  # tokens × width
    prefix_ids: Tensor
    slots: Tensor  # where in `prefix_ids` each visual token stands
    positions: Tensor  # axes × prefix: one axis, or time, height and width
    attention_bias: Tensor | None = None  # added to every attention logit toward each token

    def with_tokens(self, tokens: Tensor) -> Self:
        return replace(self, tokens=tokens)

    @property
    def columns(self) -> int:
        """How many tokens make a row of the picture: from their positions, else as in a square."""
        if len(self.positions) > 1:
            return len(self.positions[-1, self.slots].unique())
        return math.ceil(math.sqrt(len(self.tokens)))

    def moves(self, filtered: "EncodedImage") -> list[float]:
        """How far each token moved, as a share of its length up to 1. A masked one counts as 1."""
        before, after = self.tokens.float(), filtered.tokens.float()
        shares = ((after - before).norm(dim=1) / before.norm(dim=1)).nan_to_num().clamp(max=1)
        if filtered.attention_bias is not None:
            shares = shares.masked_fill(filtered.attention_bias < 0, 1)
        return [round(each, 3) for each in shares.tolist()]

    @property
    def next_position(self) -> int:
        return int(self.positions.max()) + 1


@dataclass(frozen=True)
class Row:
    image: EncodedImage
    branches: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Batch:
    """Rows padded on the left, which recurrent layers need."""

    embeddings: Tensor  # rows × length × width
    positions: Tensor  # rows × length × axes
    segments: Tensor  # rows × length: PADDING, PREFIX or the branch's number
    bias: Tensor  # rows × length
    ends: list[list[int]]  # the column after each branch of each row


def pack(rows: Sequence[Row], embed: nn.Module, device: torch.device) -> Batch:
    parts = [_lay_out(row, embed, device) for row in rows]
    embeddings, positions, segments, bias = (
        nn.utils.rnn.pad_sequence(
            list(column), batch_first=True, padding_value=filler, padding_side="left"
        ).to(device)
        for column, filler in zip(zip(*parts, strict=True), (0, 0, PADDING, 0), strict=True)
    )
    ends = [
        [segments.shape[1] - sum(map(len, row.branches[n + 1 :])) for n in range(len(row.branches))]
        for row in rows
    ]
    return Batch(embeddings, positions, segments, bias, ends)


def block_mask(segments: Tensor, bias: Tensor, queries: int, dtype: torch.dtype) -> Tensor:
    """The additive attention mask of the last `queries` columns: rows × 1 × queries × length."""
    columns = torch.arange(segments.shape[1], device=segments.device)
    earlier = columns <= columns[-queries:, None]
    keys = segments[:, None, :]
    visible = earlier & ((keys == PREFIX) | (keys == segments[:, -queries:, None]))
    return torch.where(visible, bias[:, None, :].to(dtype), torch.finfo(dtype).min)[:, None]


def _lay_out(row: Row, embed: nn.Module, device: torch.device) -> tuple[Tensor, ...]:
    image = row.image
    ids = torch.cat([image.prefix_ids, *map(torch.tensor, row.branches)])
    embeddings = embed(ids.to(device))
    embeddings = embeddings.index_copy(0, image.slots.to(device), image.tokens.to(embeddings))
    offsets = torch.cat([torch.arange(len(branch)) for branch in row.branches])
    text_positions = (image.next_position + offsets).expand(len(image.positions), -1)
    lengths = torch.tensor([len(image.prefix_ids), *map(len, row.branches)])
    bias = torch.zeros(len(ids))
    if image.attention_bias is not None:
        bias[image.slots] = image.attention_bias
    positions = torch.cat([image.positions, text_positions], dim=1).T
    return embeddings, positions, torch.repeat_interleave(lengths), bias
