"""Time pages of the record grid, and one erasure, on a made-up dataset of 32,210 records.

    python benchmarks/browse.py [RECORDS]

It works on a fresh SQLite site. Times are the server's CPU time: the median of 9 requests.
"""

import os
import random
import statistics
import sys
import tempfile
import time

import django

RECORDS = int(sys.argv[1]) if sys.argv[1:] else 32_210
API = "/api/v1/datasets/main/records"
QUERIES = (
    "",
    "page=400",
    "source=TextVQA",
    "status=unreviewed",
    "status=reviewed",
    "source=Reddit&attribute=location&state=concrete",
    "attribute=income&state=empty",
    "attribute=sex&state=uncertain",
    "inherited=true",
    "breaks=true",
    "privacy=private",
    "duplicates=true",
    "q=leeds",
    "q=nowhere",
    "q=école",
)
WORDS = ("my", "first", "flat", "finally", "plants", "shelf", "after", "years", "and", "the", "new")


def fill() -> None:
    from annotations.browse.search import index
    from annotations.models import Label, Review
    from curation.models import Dataset, Image, Record, Source

    dice, dataset = random.Random(0), Dataset.objects.get(name="main")
    sources = [Source.objects.create(dataset=dataset, name=name) for name in ("Reddit", "TextVQA")]

    def words(count: int) -> str:
        return " ".join(dice.choices(WORDS, k=count))

    hashes = [dice.randbytes(32).hex() for _ in range(RECORDS - 410)]
    images = Image.objects.bulk_create(
        Image(dataset=dataset, sha256=each, stored_sha256=each, extension="jpg", width=9, height=9)
        for each in hashes
    )
    records = Record.objects.bulk_create(
        Record(
            dataset=dataset,
            source=sources[number % 10 > 6],
            external_id=f"post{number}",
            image=images[number % len(images)],
            caption=words(10),
            body=words(dice.choice((0, 0, 40))),
            comments=[words(15) for _ in range(dice.randrange(3))],
            question="What color is the rug?",
            private=dice.choice((None, True, False)),
        )
        for number in range(RECORDS)
    )
    reviewed = [record for record in records if dice.random() < 0.95]
    Review.objects.bulk_create(Review(record=each, question=each.question) for each in reviewed)
    shares = {"location": 0.6, "income": 0.1, "sex": 0.13, "interests": 0.87}
    states = ["concrete"] * 19 + ["uncertain"]
    values = ("Leeds, England, UK", "Austin, Texas, USA", "Houseplants", "Baking", "Watches")
    Label.objects.bulk_create(
        Label.build(
            record,
            attribute,
            {"state": dice.choice(states), "value": dice.choice(values), "note": words(12)},
            inherited=True,
            breaks=["No author."] if dice.random() < 0.003 else [],
        )
        for record in reviewed
        for attribute, share in shares.items()
        if dice.random() < share
    )
    for start in range(0, RECORDS, 500):
        index([each.pk for each in records[start : start + 500]])


def measure() -> None:
    from django.test import Client

    from curation.datasets import create_dataset
    from curation.erasure.services import erase_records
    from pairveil.core.accounts.models import User
    from pairveil.core.database import ensure_ready

    ensure_ready()
    admin = User.objects.create_user("timer")
    dataset = create_dataset("main", "", admin)
    fill()
    client = Client(HTTP_HOST="localhost")
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")

    def milliseconds(url: str) -> float:
        began = time.process_time()
        assert client.get(url).status_code == 200
        return (time.process_time() - began) * 1000

    print(f"{'Filter':<50} {'Page':>7} {'API':>7} {'Count':>7}")
    for query in QUERIES:
        medians = [
            statistics.median(milliseconds(f"{path}?{query}") for _ in range(9))
            for path in ("/d/main/records/", API, f"{API}/count")
        ]
        print(f"{query or 'none':<50}", *(f"{each:>4.0f} ms" for each in medians))
    for count in (1, 1000):
        began = time.process_time()
        erase_records(dataset, dataset.records.values_list("pk", flat=True)[:count])
        print(f"Erase {count:,}: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PAIRVEIL_HOME": home, "DATABASE_URL": "", "REDIS_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "pairveil.settings"
        django.setup()
        measure()
