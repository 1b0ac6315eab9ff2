"""Read one row of a lab's own proposals: nested as a review is, or flat as a table is."""

import ast
import json
import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from annotations.models import Proposal
from annotations.rules import Context, Finding, check_label, check_utility, fold
from annotations.rules.labels import unknown_attribute
from curation.sources.items import Fields
from modeling.schema.fields import MAX_TEXT, is_blank, is_placeholder, shown
from modeling.schema.labels import CONCRETE, EMPTY, UNCERTAIN
from modeling.schema.scheme import Scheme
from modeling.tables import field_name
from pairveil.core.errors import UserError

Json = dict[str, Any]
UTILITY = "utility"
MAX_MODEL = 200
IDS = ("id", "source_id", "image_id")
SCORES = ("score", "probability")
_OF_THE_ROW = {*map(field_name, (*IDS, *SCORES)), "source", "model", "attribute", "labels"}
_OF_THE_TASK = {UTILITY, "question", "answers", "answer", "utilityquestion", "utilityanswers"}
# Not "confirm": only a person may confirm a warning.
_OF_A_LABEL = ("state", "value", "subject", "quote", "note", "hardness", "certainty", "regions")
# With these a label could not be kept as it was given. Other findings are for the reviewer to see.
_UNREADABLE = ("unknown_", "bad_", "not_", "too_", "out_of_range")


@dataclass
class Proposed:
    where: str
    source: str
    external_id: str
    model: str
    score: float | None
    # By attribute, and under UTILITY.
    parts: dict[str, Json]
    findings: list[Finding] = field(default_factory=list)


class Reader:
    """Remembers in `unused` the names that it passed over."""

    def __init__(self, scheme: Scheme, source: str, model: str) -> None:
        self._scheme, self._source, self._model = scheme, source, model
        self.unused: dict[str, None] = {}
        self._attributes = {field_name(name): name for name in scheme}
        self._keys = {
            name: {field_name(key): key for key in (*_OF_A_LABEL, "score", *each.extra_fields)}
            for name, each in scheme.items()
        }
        # `age` and `age_note`, also as pandas flattens them: `labels.age.note`.
        self._columns = {
            prefix + spelt + suffix: (name, key)
            for spelt, name in self._attributes.items()
            for suffix, key in ({"": "value"} | self._keys[name]).items()
            for prefix in ("", "labels")
        }

    def read(self, where: str, row: Fields) -> Proposed:
        external_id, parts = row.id(*IDS), self._labels(row)
        scores = [_score(label.pop("score", None)) for label in parts.values()]
        if (score := _score(row.get(*SCORES))) is None:
            score = min((each for each in scores if each is not None), default=None)
        if task := _task(row):
            parts[UTILITY] = task
        if not parts:
            raise UserError(
                f"The row proposes nothing. Give it labels for {', '.join(self._scheme)}, "
                "or a question with answers."
            )
        model = model_name(row.text("model").strip() or self._model)
        source = row.text("source").strip() or self._source
        return Proposed(where, source, external_id, model, score, parts)

    def _labels(self, row: Fields) -> dict[str, Json]:
        nested = _unpacked(row.get("labels")) or {}
        if not isinstance(nested, dict):
            raise UserError("Give the labels as an object, by attribute.")
        labels: dict[str, Json] = {}
        for name, label in nested.items():
            self._take(labels, self._attribute(name), "value", label)
        named = self._attribute(row.text("attribute")) if row.get("attribute") else ""
        for column in row.names:
            spelt, cell = field_name(column), row.get(column)
            if spelt in self._keys.get(named, ()):
                self._take(labels, named, self._keys[named][spelt], cell)
            elif spelt in self._columns:
                self._take(labels, *self._columns[spelt], cell)
            elif cell is not None and spelt not in _OF_THE_ROW and spelt not in _OF_THE_TASK:
                self.unused[shown(column)] = None
        return labels

    def _attribute(self, written: object) -> str:
        if name := self._attributes.get(field_name(str(written))):
            return name
        raise UserError(unknown_attribute(written, self._scheme).message)

    def _take(self, labels: dict[str, Json], name: str, key: str, given: Any) -> None:
        """A whole label may stand where its value would."""
        label, keys = labels.setdefault(name, {}), self._keys[name]
        is_whole = key == "value" and isinstance(given, dict)
        for written, value in (given if is_whole else {key: given}).items():
            if is_blank(value):
                continue
            if not (known := keys.get(field_name(str(written)))):
                self.unused[f"{name}.{shown(written)}"] = None
            elif label.setdefault(known, value) is not value and label[known] != value:
                raise UserError(f"The row gives the {known} of {name} twice. Keep one.")


def model_name(name: str) -> str:
    if not name or name.casefold() == Proposal.IMPORTED:
        raise UserError("Name the model that made the proposals.", field="model", flag="--model")
    if len(name) > MAX_MODEL or not name.isprintable():
        message = f"Give the model's name as one line of up to {MAX_MODEL} characters."
        raise UserError(message, field="model")
    return name


def check(proposed: Proposed, context: Context) -> None:
    """Clean its parts by the rules. As with an LLM, weak evidence is noted and not refused."""
    for name, given in proposed.parts.items():
        if name == UTILITY:
            part, findings = check_utility(given, context.scheme)
        else:
            part, findings = check_label(name, _with_state(given), context)
        for each in findings:
            is_lost = each.code.startswith(_UNREADABLE) or each.field.endswith(".value")
            if each.severity == "error" and (is_lost or name == UTILITY):
                raise UserError(in_words(each))
        proposed.parts[name] = part
        proposed.findings += findings


def in_words(finding: Finding) -> str:
    return f"{finding.field.removeprefix('labels.')}: {finding.message}"


def _with_state(label: Json) -> Json:
    label = label | {"regions": _unpacked(label.get("regions"))}
    if "state" in label:
        return label
    value = label.get("value", label.get("amount", ""))
    if isinstance(value, str) and (is_placeholder(value) or fold(value) == UNCERTAIN):
        return label | {"state": UNCERTAIN if fold(value) == UNCERTAIN else EMPTY}
    return label | {"state": CONCRETE}


def _task(row: Fields) -> Json:
    nested = _unpacked(row.get(UTILITY))
    task = row if nested is None else Fields(nested, "The utility task")
    question = task.get("question", "utility.question")
    answers = _unpacked(task.get("answers", "answer", "utility.answers"))
    return {"question": question, "answers": answers} if question or answers else {}


def _unpacked(cell: Any) -> Any:
    """A list or an object that a table holds as text, in JSON's spelling or Python's."""
    if not isinstance(cell, str) or not cell.startswith(("[", "{")) or len(cell) > 10 * MAX_TEXT:
        return cell
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return cell


def _score(given: Any) -> float | None:
    if is_placeholder(str(given)):
        return None
    with suppress(ValueError):
        if math.isfinite(score := float(str(given).replace(",", "."))):
            return score
    raise UserError("Give the score as a number, such as 0.85.")
