"""The token-wise ensemble that met a filter, kept beside it so that `try` can show its guess."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from modeling.attacks.token_wise import vote
from modeling.errors import ModelingError
from modeling.files import atomic_file

FORMAT_VERSION = 1


def save_attacker(
    path: Path,
    weights: Mapping[str, Tensor],
    classes: Mapping[str, Sequence[str]],
    accuracies: Mapping[str, float],
) -> None:
    about = {
        name: {"classes": classes[name], "accuracy": each} for name, each in accuracies.items()
    }
    metadata = {"format_version": str(FORMAT_VERSION), "attributes": json.dumps(about)}
    with atomic_file(path) as file:
        file.write(save(dict(weights), metadata))


def saved_guesses(path: Path, tokens: Tensor) -> dict[str, dict[str, Any]]:
    """By attribute. `accuracy` is the attacker's balanced accuracy in its run. {} with no file."""
    if not path.is_file():
        return {}
    try:
        with safe_open(path, "pt") as file:
            metadata, names = file.metadata(), file.keys()
            weights = {name: file.get_tensor(name) for name in names}
        if int(metadata["format_version"]) > FORMAT_VERSION:
            raise ModelingError(f"{path} comes from a newer Pairveil. Upgrade Pairveil.")
        guesses = {}
        for name, about in json.loads(metadata["attributes"]).items():
            probability, number = vote(weights, name, tokens.float()).max(0)
            guesses[name] = {
                "guess": about["classes"][number],
                "probability": float(probability),
                "accuracy": about["accuracy"],
                "chance": 1 / len(about["classes"]),
            }
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError):
        raise ModelingError(f"{path} is damaged, or of another filter. Remove it.") from None
    return guesses
