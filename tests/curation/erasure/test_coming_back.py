"""However its files are packed or named, an erased record stays out and the rest stay single."""

import hashlib
import unicodedata

import pytest

from curation import identity
from curation.images import files
from curation.importing.importer import import_rows
from curation.models import Record, Tombstone
from curation.rows import Row
from tests import factories
from tests.curation.importing.samples import files_under, jsonl, stored, write, zipped

NAMES = ("a.jpg", "b.jpg", "c.jpg")


def photo(name):
    """With a comment, so that its stored copy is another file."""
    content = factories.jpeg(name)
    return content[:2] + b"\xff\xfe\x00\x06note" + content[2:]


def album(top="holiday/", inside="", rename=str, captions=True, **more):
    paths = {name: inside + rename(name) for name in NAMES}
    packed = {top + path: photo(name) for name, path in paths.items()}
    if captions:
        rows = "".join(f"{path},Caption of {name}\n" for name, path in paths.items())
        packed[f"{top}captions.csv"] = f"file,caption\n{rows}"
    return zipped(packed | more)


REPACKED = {
    "a README beside its folder": album(README="Hello"),
    "in a subfolder": album(inside="photos/"),
    "in another folder": album(top="Urlaub/"),
    "in no folder": album(top=""),
    "without its captions": album(inside="photos/", captions=False),
    "renamed": album(rename=lambda name: f"IMG_{name}"),
}


@pytest.mark.parametrize("how", REPACKED)
def test_a_repacked_zip_brings_nothing_back_and_doubles_nothing(cli, tmp_path, home, how):
    cli("import", write(tmp_path / "holiday.zip", album()))
    cli("erase", "a.jpg", "--yes")
    again = write(tmp_path / "holiday (1).zip", REPACKED[how])
    for options in (["--dry-run"], []):
        result = cli("import", again, *options)
        assert [result[key] for key in ("created", "erased", "unchanged", "renamed")] == [
            0,
            1,
            2,
            2,
        ]
    assert stored("external_id") == ["b.jpg", "c.jpg"] and len(files_under(home / "files")) == 2


def test_it_stays_out_as_a_stripped_copy_in_another_format_and_in_another_source(cli, tmp_path):
    cli("import", write(tmp_path / "holiday.zip", album()))
    stripped = files.read(Record.objects.get(external_id="a.jpg").image)
    assert stripped != photo("a.jpg")
    cli("erase", "a.jpg", "--yes")
    assert cli("import", write(tmp_path / "x.jpg", stripped))["erased"] == 1
    datapoint = {"image_id": "7", "image_url": "x.jpg", "caption": " caption  OF a.jpg"}
    row = {"datapoint": datapoint, "utility_gh": {"question": "Why?", "answers": ["So"]}}
    assert cli("import", write(tmp_path / "d.jsonl", jsonl([row])))["erased"] == 1
    result = cli("import", write(tmp_path / "z.zip", REPACKED["renamed"]), "--source", "Mine")
    assert (result["erased"], result["created"]) == (1, 2)


def test_the_original_stays_out_after_its_stripped_copy_was_erased(cli, tmp_path, monkeypatch):
    cli("import", write(tmp_path / "x.jpg", factories.jpeg("a.jpg")))
    cli("erase", "x.jpg", "--yes")
    monkeypatch.setattr(files, "save", lambda *_: pytest.fail("it was stored"))
    assert cli("import", write(tmp_path / "a.jpg", photo("a.jpg")))["erased"] == 1


def row(id, caption="", question=""):
    return Row(id, "Lab", id, lambda: photo("a"), caption=caption, question=question)


@pytest.mark.parametrize(
    ("erased", "staying", "kept_out", "let_in"),
    [
        (("", "Who?"), [("", "When?")], [("", "who?"), ("Me", "Who?")], [("", "Why?")]),
        (("", "Who?"), [], [("", "")], [("", "When?")]),
        (("Me", ""), [], [("", ""), ("Me", "Who?")], [("A crosspost", "")]),
        (("Me", "Who?"), [], [("Me", ""), ("", "Who?"), ("Me", "Why?")], [("You", "Who?")]),
        (("Me", "Who?"), [("Me", "When?")], [("Me", "Who?")], [("Me", "When?"), ("Me", "Why?")]),
        (("", ""), [], [("Me", ""), ("", "Who?")], []),
        (("", ""), [("", "When?")], [("", "")], [("", "Why?")]),
    ],
)
def test_other_records_of_the_image_are_let_in(dataset, cli, erased, staying, kept_out, let_in):
    import_rows(dataset, [row("gone", *erased), *(row("stays", *each) for each in staying)])
    cli("erase", "gone", "--yes")
    import_rows(dataset, [row(str(number), *each) for number, each in enumerate(kept_out + let_in)])
    assert stored("caption", "question") == staying + let_in


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (album(), album(README="Hello")),
        (album(README="Hello"), album()),
        (album(), album(inside="2024/photos/")),
        (album(inside="photos/"), album(top="", inside="pictures/")),
        (
            album(rename=lambda name: unicodedata.normalize("NFD", f"é{name}"), captions=False),
            album(rename=lambda name: f"é{name}", captions=False),
        ),
    ],
    ids=["README added", "README removed", "moved down", "moved aside", "accents composed"],
)
def test_a_tombstone_that_holds_only_the_id_outlasts_a_repacking(
    dataset, cli, tmp_path, before, after
):
    cli("import", write(tmp_path / "holiday.zip", before))
    record = Record.objects.get(external_id__endswith="a.jpg")
    cli("erase", record.external_id, "--yes")
    as_first_released = [
        identity.record_tombstone(record.source.name, record.external_id),
        identity.content_tombstone(hashlib.sha256(photo("a.jpg")).hexdigest(), record.external_id),
    ]
    Tombstone.objects.exclude(digest__in=as_first_released).delete()
    result = cli("import", write(tmp_path / "new.zip", after))
    assert (result["created"], result["erased"]) == (0, 1)


def test_copies_of_a_file_and_new_words_are_still_records_of_their_own(cli, tmp_path):
    copies = {"a.jpg": photo("a"), "copy.jpg": photo("a")}
    assert cli("import", write(tmp_path / "one.zip", zipped(copies)))["created"] == 2
    result = cli("import", write(tmp_path / "two.zip", zipped(copies | {"third.jpg": photo("a")})))
    assert (result["created"], result["renamed"]) == (1, 2)
    captioned = {"a.jpg": photo("a"), "captions.csv": "file,caption\na.jpg,New words\n"}
    assert cli("import", write(tmp_path / "three.zip", zipped(captioned)))["updated"] == 1
    captioned = {"b.jpg": photo("b"), "captions.csv": "file,caption\nb.jpg,Some words\n"}
    cli("import", write(tmp_path / "four.zip", zipped(captioned)))
    captioned["captions.csv"] = "file,caption\nb.jpg,Other words\n"
    assert cli("import", write(tmp_path / "five.zip", zipped(captioned)))["created"] == 1
