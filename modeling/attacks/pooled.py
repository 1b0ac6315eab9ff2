"""Classifiers on the mean or the maximum of an image's tokens."""

from modeling.attacks.base import AttackData, Attacker, Classes
from modeling.attacks.classifiers import linear, mlp


class LinearMean(Attacker):
    def predict(self, data: AttackData) -> Classes:
        return linear(data, [each.float().mean(0, keepdim=True) for each in data.filtered])


class MLPMean(Attacker):
    def predict(self, data: AttackData) -> Classes:
        return mlp(data, [each.float().mean(0, keepdim=True) for each in data.filtered])


class LinearMax(Attacker):
    def predict(self, data: AttackData) -> Classes:
        return linear(data, [each.amax(0, keepdim=True) for each in data.filtered])


class MLPMax(Attacker):
    def predict(self, data: AttackData) -> Classes:
        return mlp(data, [each.amax(0, keepdim=True) for each in data.filtered])
