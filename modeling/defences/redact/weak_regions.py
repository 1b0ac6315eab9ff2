"""Guess where the evidence is, in records that have a label and no region."""

import random
from itertools import permutations

import numpy as np
import torch

from modeling.defences.base import Context
from modeling.defences.hardened.levelling import known_classes
from modeling.defences.hardened.training import cross_rate
from modeling.defences.redact.painting import FAINT, SURE, Box, coverage, patches
from modeling.defences.redact.training import learn_finder
from modeling.vlm.token_bank import Lazy
from modeling.vlm.token_statistics import token_moments

# How far above the noise a rating must be to count as nothing, faint, sure and certain.
DEVIATIONS = (0, 2.5, 5, 10)
# Luck alone finds a region in a few records.
LEAST_SHARE = 0.2


def regions_from_labels(context: Context) -> dict[int, list[Box]]:
    """By a record's place in training: the tokens that told its class to a probe new to it."""
    records, found = context.train, dict[int, list[Box]]()
    tokens = Lazy(lambda record: record.image.tokens, records)
    mean, deviation = token_moments(tokens)
    for attribute, count in context.class_counts.items():
        known, classes = known_classes([each.labels for each in records], attribute)
        bare = {n for n in known if not records[n].example.targets[attribute].regions}
        if not bare:
            continue
        ratings = cross_rate(Lazy(lambda n: (tokens[n] - mean) / deviation, known), classes, count)
        # Most tokens hold only a trace that all share, so medians give that, and the noise.
        ratings = [each - each.median() for each in ratings]
        noise = 1.48 * torch.cat(ratings).abs().median().clamp(min=1e-6)
        guessed = {
            n: _telling(rating / noise, records[n].image.columns)
            for n, rating in zip(known, ratings, strict=True)
            if n in bare
        }
        if sum(map(bool, guessed.values())) >= LEAST_SHARE * len(bare):
            found |= {n: found.get(n, []) + boxes for n, boxes in guessed.items() if boxes}
    return _confirmed(context, found)


def _confirmed(context: Context, found: dict[int, list[Box]]) -> dict[int, list[Box]]:
    """Only the boxes in which a finder that learnt from other records sees evidence too.

    The encoder copies a clue into a few tokens of plain background, which tell its class as well.
    """
    if len(found) < 2:
        return {}
    order, kept = random.Random(context.seed).sample(list(found), len(found)), {}
    for taught, asked in permutations((order[::2], order[1::2])):
        images = Lazy(lambda n: context.train[n].image, taught)
        finder = learn_finder(images, [found[n] for n in taught], "")
        for n in asked:
            seen = finder.evidence(context.train[n].image)
            kept[n] = [b for b in found[n] if (coverage([b], seen.shape) * seen).max() > FAINT]
    return kept


def _telling(deviations: torch.Tensor, columns: int) -> list[Box]:
    chances = np.interp(deviations, DEVIATIONS, (0, FAINT, SURE, 1))
    return list(patches(np.pad(chances, (0, -len(chances) % columns)).reshape(-1, columns)))
