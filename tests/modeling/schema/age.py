"""A fifth attribute, of a new kind. A test adds this file to a copy of the source."""

import re

from modeling.schema.kinds.base import Attribute, Guidance, Questions


class Years(Attribute):
    kind = "years"

    def classes(self, scale):
        return ("young", "older")

    def concrete(self, fields, own_words, context):
        label = super().concrete(fields, own_words, context)
        if label and not label["value"].isdecimal():
            fields.error("value", "not_years", "Give the age in whole years.")
        return label

    def named_classes(self, text, scale):
        return {"young" if int(years) < 30 else "older" for years in re.findall(r"\d+", text)}

    def public_value(self, value, label):
        return self.read_class(value, "") or ""


ATTRIBUTE = Years(
    name="age_in_years",
    subjects=("author", "depicted"),
    guidance=Guidance(
        rule="is a whole number, as stated.", for_auditors="Only a stated age counts."
    ),
    questions=Questions(topic="the poster's age", trained=("How old is the poster?",)),
)
