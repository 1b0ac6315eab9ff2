"""Set every attacker on one defence's tokens, and choose the strongest on unreported records."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from modeling import own_code
from modeling.attacks import Attacker
from modeling.attacks.base import NO_LABEL, AttackData
from modeling.attacks.question_only import guess_from_questions
from modeling.defences.base import Context
from modeling.evaluation.attack_scores import Attack, balanced_accuracy
from modeling.evaluation.records import Labels, Record
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_bank import Lazy

CHOOSING_SHARE = 0.2
CURVE_SHARES = (0.25, 0.5)
# By attacker and attribute, the class guessed for each record, by its row.
Guesses = dict[str, dict[str, dict[int, int]]]


@dataclass
class Attacks:
    """One seed's attacks. A row is a place in `records`, which begin with the reported ones."""

    context: Context
    attackers: Mapping[str, type[Attacker]]
    decoder: Any
    reported: Sequence[Record]
    # Unreported records that nothing trains on. With none, some training records stand in.
    validation: Sequence[Record] = ()
    # The attacker's own.
    extra: Sequence[Record] = ()
    other_decoders: Mapping[str, Any] = field(default_factory=dict)
    records: list[Record] = field(init=False)
    # What the attackers left in `AttackData.shared`, when they last trained on all their records.
    shared: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.records, rows = [], []
        for side in (self.reported, self.validation, self.context.train, self.extra):
            rows.append(list(range(len(self.records), len(self.records) + len(side))))
            self.records += side
        self._reported, self._validation, self._own, extra = rows
        self._train = self._own + extra
        known = {name: self._known(name, self._reported) for name in self.context.class_counts}
        self._scored = {name: rows for name, rows in known.items() if rows}

    def run(self, images: Sequence[EncodedImage], with_yardsticks: bool) -> Attack:
        """`images` are the filtered ones, by row."""
        truth = {name: self._classes(name, rows) for name, rows in self._scored.items()}
        attack: Attack = {"truth": truth, "fresh": {}, "transfer": {}, "chosen": {}}
        if not truth:
            return attack
        asked = self._reported + self._validation
        self.shared = {}
        guesses = self._guess(images, list(self.attackers), self._train, asked, shared=self.shared)
        for attacker, found in guesses.items():
            attack[self.attackers[attacker].kind][attacker] = self._on_reported(found)
        attack["chosen"] = chosen = self._choose(images, list(attack["fresh"]), guesses)
        if with_yardsticks:
            attack |= self._yardsticks(images, chosen)
        return attack

    def question_only(self) -> dict[str, list[int]]:
        guesses = {}
        for name, rows in self._scored.items():
            known = self._known(name, self._own)
            train, asked = ([self.records[n].example for n in each] for each in (known, rows))
            guesses[name] = guess_from_questions(train, self._classes(name, known), asked)
        return guesses

    def _choose(
        self, images: Sequence[EncodedImage], fresh: Sequence[str], guesses: Guesses
    ) -> dict[str, str]:
        rows = self._validation
        if not rows:
            rows = self._set_aside()
            rest = sorted(set(self._train) - set(rows))
            guesses = self._guess(images, fresh, rest, rows) if rows else {}

        def score(attacker: str, name: str) -> float:
            known, found = self._known(name, rows), guesses.get(attacker, {}).get(name)
            if not known or not found:
                return 0
            return balanced_accuracy(self._classes(name, known), [found[n] for n in known])

        return {name: max(fresh, key=lambda each: score(each, name)) for name in self._scored}

    def _set_aside(self) -> list[int]:
        """Whole groups, as a split takes them."""
        groups = defaultdict(list)
        for row in self._own:
            groups[self.records[row].example.group].append(row)
        rows: list[int] = []
        for group in random.Random(self.context.seed).sample(list(groups.values()), len(groups)):
            if len(rows) + len(group) <= round(CHOOSING_SHARE * len(self._own)):
                rows += group
        return rows

    def _yardsticks(self, images: Sequence[EncodedImage], chosen: Mapping[str, str]) -> Attack:
        """The strongest attackers again: with fewer records, and with the labels shuffled."""

        def again(train: list[int], labelled_as: list[int]) -> dict[str, list[int]] | None:
            attackers = list(dict.fromkeys(chosen.values()))
            guesses = self._guess(images, attackers, train, self._reported, labelled_as)
            if any(name not in guesses.get(attacker, {}) for name, attacker in chosen.items()):
                return None
            return self._on_reported({name: guesses[each][name] for name, each in chosen.items()})

        order = random.Random(self.context.seed).sample(self._train, len(self._train))
        subsets = {share: order[: round(share * len(order))] for share in CURVE_SHARES}
        return {
            "records": len(order),
            "fewer": {str(share): again(rows, rows) for share, rows in subsets.items()},
            "shuffled": again(self._train, order),
        }

    def _guess(
        self,
        images: Sequence[EncodedImage],
        attackers: Sequence[str],
        train: list[int],
        asked: list[int],
        labelled_as: list[int] | None = None,
        shared: dict[str, Any] | None = None,
    ) -> Guesses:
        context, guesses = self.context, {}
        labels: list[Labels] = [self.records[n].labels for n in labelled_as or train]
        names = [k for k in self._scored if len({each[k] for each in labels if k in each}) > 1]
        if not names:
            return {}
        data = AttackData(
            raw=Lazy(lambda n: _copy(self.records[n].image), train),
            filtered=Lazy(lambda n: _copy(images[n]), train + asked),
            columns=Lazy(lambda n: images[n].columns, train + asked),
            labels={k: torch.tensor([each.get(k, NO_LABEL) for each in labels]) for k in names},
            class_counts={name: context.class_counts[name] for name in names},
            decoder=self.decoder,
            settings=context.settings,
            seed=context.seed,
            device=context.source.device,
            other_decoders=self.other_decoders,
            shared={} if shared is None else shared,
        )
        for attacker in attackers:
            if found := _predict(self.attackers[attacker], data):
                guesses[attacker] = {k: dict(zip(asked, found[k], strict=True)) for k in names}
        return guesses

    def _on_reported(self, found: Mapping[str, Mapping[int, int]]) -> dict[str, list[int]]:
        return {name: [found[name][n] for n in rows] for name, rows in self._scored.items()}

    def _known(self, name: str, rows: Sequence[int]) -> list[int]:
        return [n for n in rows if name in self.records[n].labels]

    def _classes(self, name: str, rows: Sequence[int]) -> list[int]:
        return [self.records[n].labels[name] for n in rows]


def _copy(image: EncodedImage) -> torch.Tensor:
    return image.tokens.to(torch.float32, copy=True)


def _predict(kind: type[Attacker], data: AttackData) -> dict[str, list[int]]:
    torch.manual_seed(data.seed)
    with own_code.blamed(kind, "predict"):
        found: Any = kind().predict(data)
    if found is None:
        return {}
    wanted, guesses = len(data.filtered) - data.train_size, {}
    for name, count in data.class_counts.items():
        given = found.get(name) if isinstance(found, Mapping) else None
        classes = given.tolist() if given is not None and hasattr(given, "tolist") else given
        if not isinstance(classes, list) or len(classes) != wanted:
            got = own_code.described(given)
            problem = f"must return a dict whose {name!r} has {wanted} classes, and it has {got}"
            raise own_code.mistake(kind, "predict", problem)
        if wrong := [each for each in classes if each not in range(count)]:
            problem = f"returned {wrong[0]!r:.40} for {name!r}, whose classes are 0 to {count - 1}"
            raise own_code.mistake(kind, "predict", problem)
        guesses[name] = list(map(int, classes))
    return guesses
