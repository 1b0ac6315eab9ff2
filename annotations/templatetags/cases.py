from typing import Any

from django import template

from annotations.browse.wording import label_phrase
from annotations.cases import examples, inbox
from curation.models import Dataset
from modeling.schema.labels import EMPTY
from pairveil.core.accounts.models import User

register = template.Library()
register.simple_tag(inbox.unread, name="unread_notices")


@register.simple_tag
def guideline_examples(dataset: Dataset, user: User, version: int | None = None) -> list[Any]:
    """Each with its labels in words, and the titles of the attributes that it leaves empty."""
    found = []
    for example in examples.shown(dataset, user, version):
        titled = [(dataset.scheme[name].title, label) for name, label in example.labels.items()]
        said = [(title, label_phrase(label)) for title, label in titled if label["state"] != EMPTY]
        found.append((example, said, [title for title, label in titled if label["state"] == EMPTY]))
    return found
