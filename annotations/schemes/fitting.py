"""Whether a stored label still fits its attribute once that has changed."""

import json
from functools import lru_cache
from typing import Any

from annotations.models import Label
from annotations.schemes.differences import own_classes, shape
from modeling.schema.fields import Fields, without_blanks
from modeling.schema.kinds.base import Attribute
from modeling.schema.labels import CONCRETE, Context

Data = dict[str, Any]

# What no kind reads, and what differs from label to label.
_EVIDENCE = ("subject", "quote", "note", "hardness", "certainty", "regions", "confirm")


class Fitting:
    """One attribute before and after. Many labels share a value, which is read once."""

    def __init__(self, old: Attribute, new: Attribute, context: Context) -> None:
        self.old, self.new, self._context = old, new, context
        self._is_reshaped = shape(old) != shape(new)
        # A choice that takes any words would keep a class that was removed.
        self._dropped = {*own_classes(old)} - {*own_classes(new)} if old.kind == new.kind else ()
        self._read = lru_cache(maxsize=None)(self._value_fields)

    def fitted(self, data: Data, label: Label | None = None) -> Data | None:
        """The label as the new attribute reads it. None if a person must look at it again."""
        # It was imported against the rules, and is held only to those that have changed.
        is_excused = bool(label and label.inherited and label.breaks)
        subject = data.get("subject")
        is_refused = data["state"] == CONCRETE and subject and subject not in self.new.subjects
        if is_refused and (subject in self.old.subjects or not is_excused):
            return None
        if not self._is_reshaped and (is_excused or not (label and label.retired)):
            return data
        # The class of a stated sum is computed again.
        is_computed = "amount" in data and self.old.kind == self.new.kind
        if data.get("value") in self._dropped and not is_computed:
            return None
        unread = (*_EVIDENCE, "value") if is_computed else _EVIDENCE
        key = json.dumps({key: data[key] for key in data if key not in unread})
        fields = self._read(key)
        return None if fields is None else data | fields if self._is_reshaped else data

    def class_change(self, before: Data, after: Data) -> str:
        """Such as a number that stays as it is, in another band."""
        if not self._is_reshaped or before["state"] != CONCRETE:
            return ""
        scale = self._context.income.scale
        old, new = self.old.estimate(before, scale), self.new.estimate(after, scale)
        return (
            "" if old.casefold() == new.casefold() else f"counts as {new}, and no longer as {old}"
        )

    def _value_fields(self, key: str) -> Data | None:
        data = json.loads(key)
        fields = Fields("", data)
        read = self._as(self.new, fields, data["state"])
        if any(finding.severity == "error" for finding in fields.findings):
            return None
        if self.old.kind == self.new.kind:
            return read if "value" in read or "value" not in data else None
        # Another kind would drop what only the old one has, such as a country or an amount.
        return (
            read
            if self._as(self.old, Fields("", data), data["state"]).keys() <= read.keys()
            else None
        )

    def _as(self, attribute: Attribute, fields: Fields, state: str) -> Data:
        if state == CONCRETE:
            return without_blanks(attribute.concrete(fields, None, self._context))
        return without_blanks(attribute.uncertain(fields))
