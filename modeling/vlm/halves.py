"""A model class that lacks its encoder or its decoder, so that their weights are never read."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


class NoEmbedding(nn.Module):
    """The encoder's half needs only the places of the words, between which it puts its tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding_dim = width
        self.zero = nn.Buffer(torch.zeros(()), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        return self.zero.new_zeros(*ids.shape, self.embedding_dim)


def only_half(config: Any, half: str) -> Any:
    """None for a model that brings its own code, which is then loaded whole."""
    stock = MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING.get(type(config), None)
    if stock is None:
        return None

    def build(model: Any, *args: Any, **kwargs: Any) -> None:
        stock.__init__(model, *args, **kwargs)
        (_drop_decoder if half == "encoder" else _drop_encoder)(model)

    # transformers finds the rules for renaming a checkpoint's weights by the class's names.
    return type(stock.__name__, (stock,), {"__init__": build, "__module__": stock.__module__})


def _drop_decoder(model: Any) -> None:
    decoder = model.get_decoder()
    width = decoder.get_input_embeddings().embedding_dim
    decoder.layers, decoder.norm = nn.ModuleList(), nn.Identity()
    decoder.set_input_embeddings(NoEmbedding(width))
    model.set_output_embeddings(nn.Identity())
    model.config.tie_word_embeddings = model.config.get_text_config().tie_word_embeddings = False
    model.all_tied_weights_keys = {}


def _drop_encoder(model: Any) -> None:
    for name, part in list(model.base_model.named_children()):
        if part is not model.get_decoder():
            setattr(model.base_model, name, nn.Identity())
