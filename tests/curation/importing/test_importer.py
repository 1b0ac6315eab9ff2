"""Imports that meet a crash, each other, or an erasure."""

import threading

import pytest
from django.db import connection

from annotations.models import Task
from curation import identity
from curation.importing import importer
from curation.importing.importer import import_rows
from curation.models import Image, Record, Tombstone
from curation.rows import Row
from tests import factories
from tests.curation.importing.samples import files_under, paper_file, paper_row, stored


def row(number, before_reading=lambda: None):
    def read():
        before_reading()
        return factories.jpeg(number)

    return Row(f"row {number}", "Lab", str(number), read)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ROWS", 4)


def test_an_interrupted_import_finishes_when_run_again(dataset, home):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_rows(dataset, [*map(row, range(6)), row(6, interrupt)])
    assert Record.objects.count() == len(files_under(home)) == 4
    outcome = import_rows(dataset, map(row, range(10)))
    assert (outcome.created, outcome.unchanged, Task.objects.count()) == (6, 4, 10)
    assert not Image.objects.filter(compared=False).exists()


def test_two_imports_at_once_make_each_record_once(transactional_db, dataset, home):
    together, outcomes = threading.Barrier(2, timeout=60), []

    def run():
        outcomes.append(import_rows(dataset, [row(0, together.wait), *map(row, range(1, 12))]))
        connection.close()

    threads = [threading.Thread(target=run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [each.created + each.unchanged for each in outcomes] == [12, 12]
    assert sum(each.created for each in outcomes) == Task.objects.count() == 12
    assert len(files_under(home)) == 12


def test_images_are_read_outside_transactions(transactional_db, dataset):
    inside = []
    import_rows(
        dataset, [row(n, lambda: inside.append(connection.in_atomic_block)) for n in range(6)]
    )
    assert inside == [False] * 6


def test_queries_grow_with_batches_and_not_with_rows(
    dataset, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(importer, "BATCH_ROWS", 400)
    with django_assert_max_num_queries(35):
        import_rows(dataset, map(row, range(50)))


def test_an_erasure_during_a_batch_keeps_its_record_out(dataset, home):
    def erase_first():
        Tombstone.objects.create(dataset=dataset, digest=identity.record_tombstone("Lab", "0"))

    outcome = import_rows(dataset, [row(0), row(1, erase_first)])
    assert (outcome.erased, stored("external_id"), len(files_under(home))) == (1, ["1"], 1)


@pytest.mark.parametrize("erased", [["p0"], ["--author", "made_up_0"]])
def test_what_was_erased_does_not_come_back(cli, tmp_path, erased):
    file = paper_file(tmp_path, [paper_row(0), paper_row(1)])
    cli("import", file)
    cli("erase", *erased, "--yes")
    assert cli("import", file)["erased"] == cli("import", file, "--source", "Again")["erased"] == 1
    assert stored("external_id") == ["p1", "p1"]
