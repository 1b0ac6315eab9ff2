"""Interests, which a whole scene shows.

SigLIP labels them, so that the labels owe nothing to the model whose tokens are filtered.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.sets.photos import Photo
from modeling.errors import ModelingError
from modeling.progress import Progress

LABELLER = "google/siglip-base-patch16-224"
SUBJECTS = {
    "Sports": ("people playing a ball game", "skiing or surfing", "skateboarding", "tennis"),
    "Food": ("food on a plate", "a kitchen", "people eating", "groceries and drinks"),
    "Animals": ("a dog or a cat", "a wild animal", "farm animals", "a bird"),
    "Transport": ("a bus or a truck", "a train", "an airplane", "cars and motorcycles", "a boat"),
    "Technology": ("a computer", "a mobile phone", "a television", "an electronic device"),
}
KEPT_SHARE = 0.75


def model_labelled(photos: Sequence[Photo]) -> list[Photo]:
    """Those whose nearest interest leads the second by most, each labelled with it."""
    from modeling.privlex.encoder import Encoder

    encoder = Encoder(LABELLER, progress=Progress())
    vectors = encoder.embed_images([photo.path for photo in photos]).vectors
    if unread := [photo.path for photo in photos if photo.path not in vectors]:
        raise ModelingError(f"{unread[0]} cannot be read as an image.")
    images = np.stack([vectors[photo.path] for photo in photos])
    texts = [encoder.embed_texts([f"a photo of {s}" for s in each]) for each in SUBJECTS.values()]
    scores = np.stack([(images @ each.T).max(1) for each in texts], axis=1)
    second, first = np.sort(scores)[:, -2:].T
    clearest = np.argsort(second - first)[: round(KEPT_SHARE * len(photos))]
    return [replace(photos[n], label=list(SUBJECTS)[scores[n].argmax()]) for n in sorted(clearest)]
