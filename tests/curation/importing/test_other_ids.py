"""A record stays one record, and can be erased, under each id that its row has or had."""

import pytest

from annotations.models import Proposal
from curation import identity
from curation.importing.importer import import_rows
from curation.models import Record, Source
from curation.rows import Row
from tests import factories
from tests.curation.importing.samples import pictures, stored, write

# A table, and the source, id and words that the first release gave its row.
EARLIER = [
    ("id,file,caption\n7,a.jpg,A\n", "d", "a.jpg", {"caption": "A"}),
    ("id,image,caption,question,answer\n7,a.jpg,A,Q?,x\n", "VizWiz", "a", {"question": "Q?"}),
]


def table(tmp_path, text):
    return write(pictures(tmp_path / "d", "a.jpg", "b.jpg") / "t.csv", text)


@pytest.mark.parametrize("erased_by", ["old", "7"])
@pytest.mark.parametrize(("text", "source", "old", "words"), EARLIER)
def test_a_stored_record_keeps_its_id(dataset, cli, tmp_path, text, source, old, words, erased_by):
    import_rows(dataset, [Row("t", source, old, lambda: factories.jpeg("a.jpg"), **words)])
    assert cli("import", table(tmp_path, text))["created"] == 0
    assert cli("import", table(tmp_path, text.replace(",A", ",B")))["updated"] == 1
    assert stored("source__name", "external_id", "caption") == [(source, old, "B")]
    cli("proposals", "add", write(tmp_path / "p.csv", "id,sex\n7,male\n"), "--model", "m")
    assert Proposal.objects.count() == 1
    assert cli("erase", old if erased_by == "old" else erased_by, "--yes")["erased"] == 1
    assert cli("import", table(tmp_path, text))["erased"] == 1


@pytest.mark.parametrize(("text", "source", "old", "words"), EARLIER)
def test_what_the_first_release_erased_stays_out(dataset, cli, tmp_path, text, source, old, words):
    import_rows(dataset, [Row("t", source, old, lambda: factories.jpeg("a.jpg"), **words)])
    dataset.tombstones.create(digest=identity.content_tombstone(stored("image__sha256")[0], old))
    Record.objects.all().delete()
    assert cli("import", table(tmp_path, text))["erased"] == 1


def test_a_bare_photograph_is_still_erased_by_its_name(cli, tmp_path):
    cli("import", pictures(tmp_path / "d", "a.jpg"))
    cli("import", table(tmp_path, "id,file,caption\n7,a.jpg,A\n8,b.jpg,B\n"))
    assert stored("external_id") == ["7", "8"]
    assert cli("erase", "a.jpg", "b.jpg", "--yes")["erased"] == 2


def test_ids_that_repeat_give_way_to_paths(cli, tmp_path):
    rows = ["1,a.jpg,A\n", "1,b.jpg,B\n"]
    result = cli("import", table(tmp_path, "id,file,caption\n" + "".join(rows)))
    assert [each["where"] for each in result["unused"]] == ["t.csv, repeated ids"]
    again = cli("import", table(tmp_path, "id,file,caption\n" + "".join(reversed(rows))))
    assert again["unchanged"] == 2
    assert [cli("erase", "1", "--yes")["erased"] for _ in range(2)] == [1, 0]
    assert stored("external_id") == ["b.jpg"]


def test_one_of_several_questions_is_reworded_in_place(cli, tmp_path):
    text = "file,question,answer\na.jpg,Waht?,cup\na.jpg,Where?,shelf\n"
    cli("import", table(tmp_path, text))
    assert cli("import", table(tmp_path, text.replace("Waht", "What")))["updated"] == 1
    assert stored("question") == ["What?", "Where?"]
    assert cli("import", table(tmp_path, text.replace("Waht?,cup", "Who?,a cat")))["created"] == 1
    assert cli("erase", "a.jpg", "--yes")["erased"] == 3


def test_a_labs_own_questions_are_never_taken_for_public_ones(cli, tmp_path):
    cli("import", table(tmp_path, "image,question,answer,set_name\na.jpg,Q?,x,kitchen\n"))
    assert not Source.objects.get().is_public
