"""Time each kind of change of scheme on reviewed records, in this process and on SQLite.

    python -m benchmarks.scheme_changes [--records 32210]

Every record has an age, an occupation and a proposal of both, and all share one image.
"""

import argparse
import json
import os
import tempfile
import time
from typing import Any

import django

SHOWN = {"state": "concrete", "subject": "depicted", "hardness": 1, "certainty": 5}
JOBS = ("teacher", "nurse", "driver")
AGE = {"kind": "number", "bands": {"young": [0, 29], "older": [30, 120]}}
JOB = {"kind": "choice", "classes": JOBS}
FIRST = {"age": AGE, "job": JOB}
REBANDED = FIRST | {"age": AGE | {"bands": {"young": [0, 49], "older": [50, 120]}}}
MERGED = REBANDED | {"job": JOB | {"classes": ["public", "driver"]}}
RENAMED = {"years": MERGED["age"], "job": MERGED["job"]}
STEPS: dict[str, tuple[dict[str, Any], dict[str, str]]] = {
    "add an attribute": (FIRST | {"pet": {"kind": "text"}}, {}),
    "take it back": (FIRST, {}),
    "change the bands": (REBANDED, {}),
    "merge two classes": (MERGED, {"job.teacher": "public", "job.nurse": "public"}),
    "rename an attribute": (RENAMED, {"age": "years"}),
    "remove an attribute": ({"job": MERGED["job"]}, {}),
    "bring it back": (RENAMED, {}),
}


def filled(count: int) -> Any:
    from annotations.models import Label, Proposal, Review
    from curation.importing.bulk import insert
    from curation.models import Dataset, Record

    dataset = Dataset.objects.create(name="main", scheme_json=json.dumps({"attributes": FIRST}))
    shared = {
        "dataset_id": dataset.pk,
        "source_id": dataset.sources.create(name="made-up").pk,
        "image_id": dataset.images.create(sha256="0", extension="jpg", width=1, height=1).pk,
    }
    rows = ({"external_id": str(n), "caption": f"A made-up post, number {n}"} for n in range(count))
    insert(Record, (shared | row for row in rows))
    labels = {
        pk: {
            name: SHOWN | {"value": value, "note": f"note {pk}"}
            for name, value in (("age", str(pk % 90)), ("job", JOBS[pk % 3]))
        }
        for pk in Record.objects.values_list("pk", flat=True)
    }
    insert(Review, ({"record_id": pk} for pk in labels))
    insert(
        Proposal, ({"record_id": pk, "agent": "privacy", "content": labels[pk]} for pk in labels)
    )
    Label.objects.bulk_create(
        Label.build(Record(pk=pk), *label) for pk in labels for label in labels[pk].items()
    )
    return dataset


def measure(count: int) -> None:
    from django.db import transaction

    from annotations.schemes.changing import set_scheme
    from modeling.schema.scheme import Scheme
    from pairveil.core import database

    database.ensure_ready()
    with transaction.atomic():
        dataset = filled(count)
    for title, (attributes, renames) in STEPS.items():
        began, cpu = time.perf_counter(), time.process_time()
        result = set_scheme(
            dataset, Scheme({"attributes": attributes}), renames=renames, confirmed=True
        )
        figures = {
            "change": title,
            "labels": sum(sum(each.values()) for each in result["touches"]["labels"].values()),
            "seconds": round(time.perf_counter() - began, 1),
            "cpu_seconds": round(time.process_time() - cpu, 1),
        }
        print(json.dumps(figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=32_210)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"PAIRVEIL_HOME": folder, "DJANGO_SETTINGS_MODULE": "pairveil.settings"}
        django.setup()
        measure(options.records)


if __name__ == "__main__":
    main()
