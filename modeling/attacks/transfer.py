"""Classifiers of the mean token that train on raw tokens, and are tested on filtered ones."""

from itertools import chain

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import linear, mlp


class LinearTransfer(Attacker):
    kind, classify = "transfer", staticmethod(linear)

    def predict(self, data: AttackData) -> Classes | None:
        if data.raw[0].shape[1] != data.filtered[0].shape[1]:
            return None
        tokens = chain(data.raw, data.filtered[data.train_size :])
        return self.classify(data, [each.float().mean(0, keepdim=True) for each in tokens])


class MLPTransfer(LinearTransfer):
    classify = staticmethod(mlp)
