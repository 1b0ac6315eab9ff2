import io

import pytest
from django.core.files.storage import default_storage

from annotations.models import Change, Label
from curation.images import files
from curation.importing.importer import import_rows
from curation.models import Image, Record
from curation.rows import Row
from pairveil.core.accounts.models import AccessEvent
from pairveil.core.jobs.models import Job
from tests import factories


def ids():
    return sorted(Record.objects.values_list("external_id", flat=True))


def row(id, seed, source="Reddit", size=(64, 48), **fields):
    return Row(id, source, id, lambda: factories.jpeg(seed, size), **fields)


def test_a_record_goes_with_its_labels_history_and_files(dataset, cast, cli, api, home):
    image = factories.image(dataset, size=(900, 700))
    factories.reviewed(dataset, cast.annotator, external_id="gone", image=image)
    files.rendition(image, "thumb")
    kept = factories.record(dataset, external_id="kept")

    assert cli("erase", "gone", "--yes")["erased"] == 1
    assert ids() == ["kept"] and not Label.objects.exists() and not Change.objects.exists()
    assert [path.stem for path in (home / "files").rglob("*.jpg")] == [kept.image.sha256]
    assert api(cast.admin).get(f"/api/v1/datasets/main/images/{image.sha256}").status_code == 404
    assert AccessEvent.objects.get(action="erased").detail == "1 record, by id"
    assert Job.objects.get().state == "done"


def test_a_shared_image_stays_until_the_image_itself_is_erased(dataset, cli):
    image = factories.image(dataset)
    for id in "abc":
        factories.record(dataset, external_id=id, image=image)
    assert cli("erase", "a", "--yes")["shared_images"] == 1
    assert default_storage.exists(image.path)

    assert cli("erase", "--image", image.sha256, "--yes")["erased"] == 2
    assert not default_storage.exists(image.path) and not Image.objects.exists()


@pytest.mark.parametrize("arguments", [("--image", "a"), ("a", "--image"), ("--image", "FILE")])
def test_an_image_is_named_by_a_record_or_a_file(dataset, cli, tmp_path, arguments):
    import_rows(dataset, [row("a", 1), row("b", 1), row("c", 2)])
    (file := tmp_path / "photo.jpg").write_bytes(factories.jpeg(1))
    cli("erase", *(file if each == "FILE" else each for each in arguments), "--yes")
    assert ids() == ["c"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("--author", "FERN"),
        ("--author", "u/fern"),
        ("--author", "https://www.reddit.com/user/Fern/"),
        ("a", "--author"),
    ],
)
def test_an_author_goes_and_is_written_nowhere(dataset, cli, arguments):
    import_rows(dataset, [row("a", 1, author="Fern"), row("b", 2, author="fern"), row("c", 3)])
    result = cli("erase", *arguments, "--yes")
    assert (result["erased"], ids()) == (2, ["c"])
    written = [result, list(Job.objects.values()), list(AccessEvent.objects.values())]
    assert "fern" not in str(written).lower()


@pytest.mark.parametrize("name", ["", "[deleted]"])
def test_a_blank_author_never_matches_the_records_that_have_none(dataset, cli, name):
    factories.record(dataset, source="TextVQA")
    cli("erase", "--author", name, "--yes", status=1 if name else 2)
    assert Record.objects.exists()


def test_tombstones_keep_records_authors_and_images_out(dataset, cli):
    import_rows(dataset, [row("a", 1, question="What?"), row("b", 2, author="fern"), row("c", 3)])
    cli("erase", "a", "--author", "fern", "--image", "c", "--yes")
    again = [row("a", 9), row("a", 1, "Renamed"), row("new", 4, author="Fern"), row("copy", 3)]
    outcome = import_rows(dataset, [*again, row("another question", 1, question="Why?")])
    assert (outcome.erased, ids()) == (4, ["another question"])


@pytest.mark.parametrize("name", ["g1", "t3_g1", "https://www.reddit.com/r/a/comments/g1/title/"])
def test_a_post_names_all_its_images(dataset, cli, name):
    import_rows(dataset, [row("g1_x", 1, post_id="g1"), row("g1_y", 2, post_id="g1"), row("g2", 3)])
    assert cli("erase", name, "--yes")["erased"] == 2
    assert cli("erase", name, "--yes")["already_erased"] == 1


def test_an_id_in_two_sources_needs_its_source(dataset, cli):
    import_rows(
        dataset, [row("7", 1, "TextVQA"), row("7", 2, "DocVQA"), row("7", 4, "A B"), row("8", 3)]
    )
    assert "--source" in cli("erase", "8", "7", "--yes", status=1)["error"]
    assert Record.objects.count() == 4
    cli("erase", "7", "--source", "docvqa", "--yes")
    cli("erase", "A%20B:7", "--yes")
    assert Record.objects.get(external_id="7").source.name == "TextVQA"


def test_an_unknown_id_is_refused_and_the_rest_go(dataset, cli):
    factories.record(dataset, external_id="a")
    factories.record(factories.dataset("other"), external_id="b")
    result = cli("erase", "a", "b", "--yes", status=1)
    assert (result["erased"], result["refused"][0]["where"], ids()) == (1, "b", ["b"])


@pytest.mark.parametrize(("answer", "left"), [("y\n", []), ("n\n", ["a"]), ("", ["a"])])
def test_it_asks_first(dataset, cli, monkeypatch, answer, left):
    factories.record(dataset, external_id="a")
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert cli("erase", "a", "--dry-run")["records"] == 1
    cli("erase", "a", status=len(left))
    assert ids() == left


def test_near_duplicates_are_reported_and_regrouped(dataset, cli):
    import_rows(dataset, [row("a", 1, size=(640, 480)), row("b", 1, size=(320, 240))])
    other = Record.objects.get(external_id="b").image
    assert other.duplicate_group
    assert cli("erase", "a", "--yes")["near_duplicates"] == [other.sha256]
    assert Image.objects.get().duplicate_group == ""
