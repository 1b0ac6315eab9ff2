"""The paper's external attacker: a trained bridge into a frozen language model."""

from typing import Any

import torch
from torch import Tensor, nn

from modeling.attacks.attention import trained_attention
from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import Network, Schedule
from modeling.memory import memory_advice

HIDDEN = 1024


class LLMBridge(Attacker):
    # The name of its language model, if that is not the run's first.
    model = ""

    def predict(self, data: AttackData) -> Classes | None:
        settings, inputs = data.settings, data.standardised
        decoder = data.other_decoders[self.model] if self.model else data.decoder
        if not settings.bridge_epochs or decoder is None:
            return None
        if settings.bridge_pooled:
            # The language model then reads two vectors an image, which a CPU can afford.
            network = trained_attention(data)
            with torch.no_grad():
                inputs = [network.body(*network.padded([each]))[0].cpu() for each in inputs]
        torch.manual_seed(data.seed)
        bridge = Bridge(inputs[0].shape[1], decoder)
        schedule = Schedule(
            settings.bridge_epochs,
            settings.bridge_batch_size,
            settings.bridge_learning_rate,
            weight_decay=1e-4,
            gradient_clip=0.3,
        )
        network = Network(bridge, decoder.config.hidden_size, data)
        with memory_advice("Give the setting bridge_pooled=true, or bridge_epochs=0."):
            return network.fit_predict(inputs, schedule, early_stopping=False)


def bridge_into(name: str) -> type[LLMBridge]:
    class OtherBridge(LLMBridge):
        model = name

    return OtherBridge


class Bridge(nn.Module):
    def __init__(self, width: int, decoder: Any) -> None:
        super().__init__()
        # The bound method keeps the frozen model out of this one's parameters and state.
        self.decode, self.decoder_dtype = decoder.__call__, decoder.dtype
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, HIDDEN),
            nn.GELU(),
            nn.Linear(HIDDEN, decoder.config.hidden_size),
        )

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        embeddings = self.layers(tokens).to(self.decoder_dtype)
        states = self.decode(inputs_embeds=embeddings, use_cache=False).last_hidden_state.float()
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
