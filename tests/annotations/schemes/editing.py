"""Schemes that differ a little from the tests' own, and labels for them."""

from annotations.labelling import save_review
from annotations.schemes.changing import set_scheme
from modeling.schema.scheme import Scheme
from tests import factories

SHOWN = {"state": "concrete", "subject": "depicted", "note": "as shown", **factories.RATINGS}
EMPTY = {"state": "empty"}
PET = {"kind": "choice", "classes": ["cat", "dog"], "subjects": ["depicted"]}


def edited(dataset, **attributes):
    """None removes an attribute. The keys of one that exists are merged."""
    described = dataset.scheme.as_dict()
    for name, keys in attributes.items():
        if keys is None:
            del described["attributes"][name]
        else:
            merged = described["attributes"].get(name, {}) | keys
            described["attributes"][name] = {key: each for key, each in merged.items() if each}
    return described


def change(dataset, renames=None, **attributes):
    scheme = Scheme(edited(dataset, **attributes))
    return set_scheme(dataset, scheme, renames=renames, confirmed=True)["touches"]


def body(dataset, **values):
    labels = {name: SHOWN | {"value": value} for name, value in values.items()}
    return factories.review_body() | {"labels": dict.fromkeys(dataset.scheme, EMPTY) | labels}


def reviewed(dataset, user, **values):
    record = factories.record(dataset)
    save_review(record, user, body(dataset, **values))
    return record
