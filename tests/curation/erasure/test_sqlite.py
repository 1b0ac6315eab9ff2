"""Deleted rows must not stay readable in SQLite's files."""

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection, transaction

from curation.erasure import database, services
from curation.models import OwedErasure, Record
from tests import factories

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own"),
]


def markers_on_disk():
    path = Path(connection.settings_dict["NAME"])
    content = b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))
    return {int(number) for number in re.findall(rb"marker(\d+)\.", content)}


def test_rows_that_moved_between_pages_leave_no_copy(dataset):
    first, dice = factories.record(dataset), random.Random(0)
    same = {"dataset": dataset, "source": first.source, "image": first.image}
    records = Record.objects.bulk_create(
        Record(external_id=number, caption=f"marker{number}.", **same) for number in range(2000)
    )
    with transaction.atomic():
        for record in dice.sample(records, 1500):
            Record.objects.filter(pk=record.pk).update(body="x" * dice.randrange(300))
    erased = set(dice.sample(range(2000), 1200))

    assert services.erase_records(dataset, [records[number].pk for number in erased]).complete
    assert markers_on_disk() == set(range(2000)) - erased


def test_an_erasure_stays_owed_while_a_reader_holds_the_old_pages(dataset, monkeypatch):
    record = factories.record(dataset, caption="marker1.")
    monkeypatch.setattr(database, "CHECKPOINT_SECONDS", 0)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM curation_record")
        assert services.erase_records(dataset, [record.pk]) == (1, False)
        assert OwedErasure.objects.exists()
        reader.rollback()

        factories.run_jobs()
        assert not markers_on_disk() and not OwedErasure.objects.exists()
