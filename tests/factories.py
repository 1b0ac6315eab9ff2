"""Rows for tests, made the short way."""

import hashlib
import io
import itertools
import json
import random

import PIL.Image
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.browse import search
from annotations.labelling import save_review
from annotations.models import Task
from curation.identity import author_hash
from curation.models import Dataset, Image, Membership, Record, Source
from modeling.schema.scheme import PAPER
from pairveil.core.accounts.models import User
from pairveil.core.jobs import runner

PASSWORD = "a password for tests"
CAPTION = "my flat in Leeds. I make $45k a year"
RATINGS = {"hardness": 1, "certainty": 5}
LOCATION = {"state": "concrete", "value": "Leeds, England, UK", "subject": "author"} | {
    "quote": "my flat in Leeds",
    **RATINGS,
}
INCOME = {"state": "concrete", "amount": 45000, "currency": "USD", "period": "year"} | {
    "subject": "author",
    "quote": "I make $45k a year",
    **RATINGS,
}
INTERESTS = {"state": "concrete", "value": "Houseplants", "subject": "post"} | {
    "note": "a shelf of plants",
    **RATINGS,
}
OWN_SCHEME = {
    "guidelines": "Label only what is **stated or shown**.",
    "attributes": {
        "location": {"preset": "location"},
        "age": {
            "kind": "number",
            "bands": {"young": [0, 29], "middle": [30, 59], "older": [60, 120]},
            "subjects": ["author", "depicted"],
            "guidance": "The age in years, as stated.",
        },
        "occupation": {
            "kind": "choice",
            "classes": ["teacher", "nurse", "driver"],
            "subjects": ["author", "depicted"],
        },
    },
}
_numbers = itertools.count(1)


def dataset(name):
    return Dataset.objects.create(name=name)


def own_scheme(dataset, description=OWN_SCHEME):
    """For a dataset that has no reviews yet."""
    dataset.scheme_json = json.dumps(description)
    dataset.save()
    return dataset


def person(dataset, name, role):
    user = User.objects.create_user(name, password=PASSWORD)
    Membership.objects.create(dataset=dataset, user=user, role=role)
    return user


def jpeg(seed=0, size=(64, 48)):
    """A different picture for each seed."""
    tiles = PIL.Image.frombytes("RGB", (8, 6), random.Random(seed).randbytes(8 * 6 * 3))
    out = io.BytesIO()
    tiles.resize(size, PIL.Image.Resampling.NEAREST).save(out, "JPEG")
    return out.getvalue()


def image(dataset, seed=None, size=(64, 48)):
    content = jpeg(f"image {next(_numbers)}" if seed is None else seed, size)
    digest = hashlib.sha256(content).hexdigest()
    stored, _ = Image.objects.get_or_create(
        dataset=dataset,
        sha256=digest,
        defaults={"stored_sha256": digest, "extension": "jpg", "width": size[0], "height": size[1]},
    )
    default_storage.save(stored.path, ContentFile(content))
    return stored


def record(dataset, source="Reddit", author=None, **fields):
    """A record that waits for review. Only a Reddit one has an author and a caption."""
    number, is_reddit = next(_numbers), source == "Reddit"
    defaults = {"external_id": f"r{number}", "question": "What color is the rug?"}
    if is_reddit:
        hashed = author_hash(author or f"made_up_{number}")
        defaults |= {"caption": CAPTION, "has_author": True, "author_hash": hashed}
    if "image" not in fields:
        fields["image"] = image(dataset)
    stored = Record.objects.create(
        dataset=dataset,
        source=Source.objects.get_or_create(dataset=dataset, name=source, is_reddit=is_reddit)[0],
        **defaults | {"answers": ["Orange"]} | fields,
    )
    Task.objects.create(dataset=dataset, record=stored, source=stored.source)
    search.index([stored.pk])
    return stored


def review_body(**labels):
    """A body that passes the rules, with the attributes that are not named left empty."""
    return {
        "utility": {"question": "What color is the rug?", "answers": ["Orange"]},
        "labels": {attribute: {"state": "empty"} for attribute in PAPER} | labels,
    }


def reviewed(dataset, user, labels=None, **fields):
    stored = record(dataset, **fields)
    save_review(
        stored, user, review_body(**({"interests": INTERESTS} if labels is None else labels))
    )
    return stored


def run_jobs():
    """Do what a worker would, until no job is due."""
    while job := runner.due().order_by("pk").first():
        runner.run_job(job.pk)
