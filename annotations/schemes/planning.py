"""Work out all that a change of scheme would touch, and write nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from annotations.context import income_settings
from annotations.labelling import NO_LABEL
from annotations.models import Claim, Label, Proposal, Review
from annotations.schemes import versions
from annotations.schemes.differences import (
    Renames,
    checked_renames,
    in_words,
    merges,
    reads_alike,
    renamed,
)
from annotations.schemes.fitting import Data, Fitting
from curation.models import Dataset
from modeling.schema.labels import EMPTY, Context
from modeling.schema.scheme import Scheme
from pairveil.core.errors import UserError

CHANGED, RETIRED, SENT_BACK, RESTORED = FATES = ("changed", "retired", "sent_back", "restored")


class Move(NamedTuple):
    """What becomes of one label: its attribute's name and its data afterwards."""

    label: Label
    fate: str
    name: str
    data: Data
    # Completes "The age label …" in the record's history.
    words: str


class Plan:
    def __init__(self, dataset: Dataset, scheme: Scheme, renames: Renames) -> None:
        self.dataset, self.old, self.new = dataset, dataset.scheme, scheme
        # A command that is run twice names, the second time, what has already gone.
        is_same = not in_words(self.old, scheme, {})
        self.renames = {} if is_same else checked_renames(self.old, scheme, renames)
        self.changes = in_words(self.old, scheme, self.renames)
        self.names = {name: self.renames.get(name, name) for name in self.old}
        self.removed = [name for name, now in self.names.items() if now not in scheme]
        self.added = [name for name in scheme if name not in self.names.values()]
        self._labels = Label.objects.filter(record__dataset=dataset)
        self._fittings = dict(self._reshaped())
        self._touched = {*self.removed, *self._fittings}
        for was, name in self.names.items():
            if was != name and self._labels.filter(attribute=name).exists():
                raise UserError(
                    f"An earlier attribute named {name} has retired labels, so {was} cannot take "
                    "its name. Choose another.",
                    field="renames",
                )

    def _reshaped(self) -> Iterator[tuple[str, Fitting]]:
        """The attributes that are renamed, read otherwise or back, by their labels' name."""
        context = Context(income=income_settings(self.dataset), scheme=self.new)
        for was, name in self.names.items():
            if name in self.new and (was != name or not reads_alike(self.old[was], self.new[name])):
                yield was, Fitting(self.old[was], self.new[name], context)
        known = versions.known_attributes(self.dataset) if self.added else {}
        for name in known.keys() & self.added:
            yield name, Fitting(known[name], self.new[name], context)

    @cached_property
    def moves(self) -> list[Move]:
        labels = self._labels.filter(attribute__in=self._touched)
        return list(filter(None, map(self._move, labels.iterator(2000))))

    def _move(self, label: Label) -> Move | None:
        was = label.attribute
        if was in self.removed:
            return Move(label, RETIRED, was, label.data, "is retired")
        name, data = renamed(was, label.data, self.renames)
        fitted = self._fittings[was].fitted(data, label)
        if fitted is None:
            is_old_news = label.retired and was in self.old and (name, data) == (was, label.data)
            return None if is_old_news else Move(label, SENT_BACK, name, data, "no longer fits")
        if label.retired:
            return Move(label, RESTORED, name, fitted, "counts again")
        words = self._fittings[was].class_change(label.data, fitted)
        if words or (name, fitted) != (was, label.data):
            return Move(label, CHANGED, name, fitted, words or "is carried over")
        return None

    @cached_property
    def reviews(self) -> list[Data]:
        """The reviews whose lists of attributes change, as they will be."""
        if not self._touched and not self.added:
            return []
        moved: dict[int, dict[str, str]] = {}
        for move in self.moves:
            moved.setdefault(move.label.record_id, {})[move.name] = move.fate
        found = []
        rows = Review.objects.filter(record__dataset=self.dataset)
        for pk, excluded, was_open, was_aside in rows.values_list(
            "pk", "excluded_for", "unassessed", "set_aside"
        ):
            fates = moved.get(pk, {})
            waiting = {self.names.get(name) for name in was_open} | {*self.added} - {*was_aside}
            unassessed = [
                name
                for name in self.new
                if fates.get(name) == SENT_BACK or (name in waiting and name not in fates)
            ]
            aside = [name for name in was_aside if name not in self.new]
            aside += [name for name in self.removed if name not in was_open]
            if (unassessed, aside) != (was_open, was_aside):
                gains = {*unassessed} - {self.names.get(name) for name in was_open}
                row = {"pk": pk, "unassessed": unassessed, "set_aside": aside}
                found.append(row | {"returns": bool(gains) and not excluded})
        return found

    @cached_property
    def proposals(self) -> list[Data]:
        """Those that suggest a label which is renamed, leaves or will not fit."""
        if not self._touched - {*self.added}:
            return []
        rows = Proposal.objects.filter(record__dataset=self.dataset, agent=Proposal.Agent.PRIVACY)
        found = []
        for pk, content in rows.values_list("pk", "content").iterator(2000):
            carried = self.carried(content or {})
            is_touched = any(self._is_touched(name, each) for name, each in (content or {}).items())
            if is_touched or carried != (content or {}):
                found.append({"pk": pk, "content": carried, "counts": is_touched})
        return found

    @cached_property
    def checks(self) -> list[Data]:
        """Planted checks under the new names. One whose error is lost is void, and not scored."""
        if not self._touched and not self.added:
            return []
        claims = Claim.objects.filter(dataset=self.dataset, planted__isnull=False)
        found = []
        for pk, outcome, stored in claims.values_list("pk", "outcome", "planted"):
            planted: Data = stored or {}
            was = planted["attribute"]
            wrong = planted["proposal"]["labels"].get(was, NO_LABEL)
            truth = planted.get("truth") or NO_LABEL
            is_touched = self._is_touched(was, wrong) or self._is_touched(was, truth)
            planted["attribute"], truth = renamed(was, truth, self.renames)
            planted |= {"truth": truth} if "truth" in planted else {}
            if is_touched and not self._tell_apart(
                was, renamed(was, wrong, self.renames)[1], truth
            ):
                planted["void"] = True
            for form in filter(None, map(planted.get, ("proposal", "answer"))):
                labels = self.carried(form["labels"])
                form["labels"] = {name: labels.get(name, NO_LABEL) for name in self.new}
            is_waiting = outcome not in (Claim.Outcome.SUBMITTED, Claim.Outcome.EXCLUDED)
            found.append({"pk": pk, "planted": planted, "counts": is_touched and is_waiting})
        return found

    def carried(self, labels: Mapping[str, Any]) -> Data:
        """Anything that is keyed by attribute. A renamed one displaces an older namesake."""
        ordered = sorted(labels, key=lambda name: name in self.renames)
        return dict(renamed(name, labels[name], self.renames) for name in ordered)

    def _is_touched(self, name: str, label: Data) -> bool:
        if name not in self._touched or name in self.added or label.get("state", EMPTY) == EMPTY:
            return False
        if name in self.removed or renamed(name, label, self.renames) != (name, label):
            return True
        fitted = self._fittings[name].fitted(label)
        return fitted != label or bool(self._fittings[name].class_change(label, label))

    def _tell_apart(self, was: str, wrong: Data, truth: Data) -> bool:
        if was in self.removed:
            return False
        fitting = self._fittings[was]
        given = [each for each in (wrong, truth) if each["state"] != EMPTY]
        if not all(map(fitting.fitted, given)):
            return False
        return not fitting.new.answers(wrong) & fitting.new.answers(truth)

    def _open_audits(self) -> dict[str, int]:
        """Unsettled items on labels that move. They are judged as they were sampled."""
        moved = {(move.label.record_id, move.label.attribute) for move in self.moves}
        found = {}
        for audit in self.dataset.audits.filter(closed=False) if moved else ():
            carry = versions.carrier(
                self.dataset, versions.number_at(self.dataset, audit.created_at)
            )
            items = audit.items.filter(settled_at=None).values_list("record", "attribute")
            found[audit.name] = sum((pk, carry(name, None)[0]) in moved for pk, name in items)
        return {name: count for name, count in found.items() if count}

    @cached_property
    def touches(self) -> Data:
        labels: dict[str, Counter[str]] = {fate: Counter() for fate in FATES}
        for move in self.moves:
            labels[move.fate][move.label.attribute] += 1
        return {
            "labels": {fate: dict(counts) for fate, counts in labels.items()},
            "records_to_review": sum(each["returns"] for each in self.reviews),
            "proposals": sum(each["counts"] for each in self.proposals),
            "open_audits": self._open_audits(),
            "planted_checks": sum(each["counts"] for each in self.checks),
        }

    @property
    def needs_confirming(self) -> bool:
        """Whether labels lose what going back to the old scheme might not restore."""
        merged = set(merges(self.old.values(), self.renames))
        return any(
            fate == SENT_BACK or f"{label.attribute}.{label.data.get('value')}" in merged
            for label, fate, *_ in self.moves
        )


def touches_in_words(touches: Mapping[str, Any]) -> list[str]:
    labels = touches["labels"]
    rows = {
        "Labels that change their name or class": labels[CHANGED],
        "Labels that are retired, and return with their attribute": labels[RETIRED],
        "Labels that no longer fit, and go back to review": labels[SENT_BACK],
        "Retired labels that count again": labels[RESTORED],
        "Reviewed records that return to the queue": touches["records_to_review"],
        "Proposals": touches["proposals"],
        "Unsettled items of open audits": touches["open_audits"],
        "Unanswered planted checks": touches["planted_checks"],
    }
    return [f"{title}: {_amount(count)}." for title, count in rows.items() if count]


def _amount(count: int | Mapping[str, int]) -> str:
    if isinstance(count, int):
        return f"{count:,}"
    return ", ".join(f"{number:,} in {name}" for name, number in count.items())
