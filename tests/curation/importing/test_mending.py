"""A row whose record is here already fills it in, corrects it, or says why not."""

import base64

import pytest

from annotations.labelling import save_review
from annotations.models import Change, Label, Proposal, Review, Task
from curation import identity
from curation.importing import importer, mending
from curation.importing.importer import import_rows
from curation.models import Image, Record, Source
from curation.rows import Row
from tests import factories
from tests.curation.importing.samples import LEEDS, files_under, pictures, stored, write, zipped

LYON = LEEDS | {"estimate": "Lyon, France"}
REVIEW = "/api/v1/datasets/main/review"


def row(id="a1", picture=1, source="Lab", **fields):
    return Row(f"row {id}", source, id, lambda: factories.jpeg(picture), **fields)


def bare(name="a.jpg", picture=1):
    return row(name, picture, "photos", named_after_file=True, source_guessed=True)


def counts(outcome):
    return outcome.created, outcome.updated, outcome.unchanged, len(outcome.refused)


def reasons(outcome):
    return " ".join(each.reason for each in outcome.unused)


def test_an_unreviewed_record_is_corrected_and_a_missing_column_blanks_nothing(
    dataset, cast, api, pages
):
    first = {"caption": "£odzi", "question": "Who?", "group": "g", "metadata": {"a": 1, "b": 2}}
    import_rows(dataset, [row(**first, labels={"location": LEEDS})])
    mended = {"caption": "Łodzi", "author": "fern", "metadata": {"b": 3}, "private_side": "test"}
    for dry_run, expected in ((True, (0, 1, 0, 0)), (False, (0, 1, 0, 0)), (False, (0, 0, 1, 0))):
        again = [row(**mended, labels={"location": LYON})]
        assert counts(import_rows(dataset, again, dry_run=dry_run)) == expected
    assert counts(import_rows(dataset, [row()])) == (0, 0, 1, 0)
    assert stored("caption", "question", "imported_group", "private_side", "metadata") == [
        ("Łodzi", "Who?", "g", "test", {"a": 1, "b": 3})
    ]
    assert stored("author_hash") == [identity.author_hash("fern")]
    assert Proposal.objects.get().content["location"]["value"] == "Lyon, France"
    history = str(Change.objects.values().get())
    assert "fern" not in history and identity.author_hash("fern") not in history
    page = pages(cast.admin).get(f"/d/main/records/{stored('pk')[0]}/").text
    assert "Mended by an import" in page and "£odzi" in page and "Leeds" in page
    found = api(cast.admin).get("/api/v1/datasets/main/records", {"q": "Łodzi"}).json()
    assert len(found["results"]) == 1


def test_a_reviewed_record_gains_what_is_missing_and_the_rest_is_reported(dataset, cast, cli):
    import_rows(dataset, [row(caption="old", metadata={"a": 1}, labels={"location": LEEDS})])
    save_review(Record.objects.get(), cast.annotator, factories.review_body())
    same = import_rows(dataset, [row(caption="old", labels={"location": LEEDS})])
    assert counts(same) == (0, 0, 1, 0) and not same.unused
    new = {"caption": "new", "author": "fern", "metadata": {"a": 2, "b": 2}, "question": "Why?"}
    outcome = import_rows(dataset, [row(**new, answers=["So"], labels={"location": LYON})])
    assert (counts(outcome), outcome.differing) == ((0, 1, 0, 0), 1)
    assert "its location label, caption, question, answers and metadata." in reasons(outcome)
    assert stored("caption", "question", "metadata") == [("old", "", {"a": 1, "b": 2})]
    assert not Label.objects.exists()
    assert cli("erase", "--author", "fern", "--yes")["erased"] == 1


def test_an_open_form_and_an_llms_proposal_do_not_outlive_the_old_text(dataset, cast, api):
    import_rows(dataset, [row(question="What color is the rug?")])
    made = {"record": Record.objects.get(), "agent": "privacy", "content": {}}
    Proposal.objects.create(**made, model="llm", prompt_version="v1")
    Proposal.objects.create(**made, model="mine")
    client, body = api(cast.annotator), factories.review_body()
    task = client.post(f"{REVIEW}/next").json()["task"]
    import_rows(dataset, [row(caption="my flat in Leeds")])
    assert client.post(f"{REVIEW}/{task}", body, format="json").status_code == 409
    assert list(Proposal.objects.values_list("model", flat=True)) == ["mine"]
    again = client.post(f"{REVIEW}/next").json()
    assert again["record"]["caption"] == "my flat in Leeds"
    assert client.post(f"{REVIEW}/{again['task']}", body, format="json").status_code == 200


def test_labels_can_be_taken_as_reviewed_later_and_follow_a_grown_scheme(dataset):
    labels = {"location": LEEDS, "age": {"estimate": "young", "value": 25}}
    outcome = import_rows(dataset, [row(n, n, labels=labels) for n in "ab"])
    assert [each.where for each in outcome.unused] == ["The label age"]
    factories.own_scheme(dataset)
    only_place = {"labels": {"location": LEEDS}, "unassessed": ["age"]}
    assert import_rows(dataset, [row("a", "a", **only_place)], reviewed=True).updated == 1
    assert Task.objects.get(record__external_id="a", state="open").kind == "addition"
    assert import_rows(dataset, [row("a", "a", labels=labels)], reviewed=True).updated == 1
    assert set(Label.objects.values_list("attribute", "inherited")) == {
        ("location", True),
        ("age", True),
    }
    assert Review.objects.get().unassessed == [] and Task.objects.filter(state="open").count() == 1


def test_a_picture_is_corrected_only_under_the_same_words(dataset, home):
    import_rows(dataset, [row(caption="hi")])
    other = import_rows(dataset, [row(picture=2, caption="another record")])
    assert "another picture of this id" in other.refused[0].reason
    assert counts(import_rows(dataset, [row(picture=2, caption="hi")])) == (0, 1, 0, 0)
    [file] = files_under(home)
    assert file.read_bytes() == factories.jpeg(2) and file.stem == Image.objects.get().sha256


def test_a_bare_photograph_takes_its_row_and_its_id(dataset, cli):
    import_rows(dataset, [bare(), bare("b.jpg", 2)])
    table = [row(caption="hi", author="fern"), row("a2", question="Why?")]
    assert counts(import_rows(dataset, table)) == (1, 1, 0, 0)
    assert stored("source__name", "external_id", "tasks__source__name", "caption")[0] == (
        *("Lab", "a1", "Lab", "hi"),
    )
    assert counts(import_rows(dataset, [bare(), bare("b.jpg", 2)])) == (0, 0, 2, 0)
    assert import_rows(dataset, [row("b1", 2, caption="x")], across_sources=False).created == 1
    cli("erase", "--author", "fern", "--yes")
    assert import_rows(dataset, [bare()]).erased == 1


def test_a_table_that_comes_later_and_is_then_renamed_doubles_nothing(cli, tmp_path):
    photos = pictures(tmp_path / "photos", "a.jpg", "b.jpg", "c.jpg")
    table = "id,file,caption\nx1,a.jpg,one\nx2,b.jpg,two\nx3,c.jpg,three\n"
    cli("import", photos)
    assert cli("import", write(tmp_path / "t.csv", table), "--images", photos)["updated"] == 3
    assert cli("import", photos)["unchanged"] == 3
    mended = write(tmp_path / "t (1).csv", table.replace("three", "drei"))
    assert cli("import", mended, "--images", photos.rename(tmp_path / "Fotos"))["updated"] == 1
    assert stored("external_id", "caption") == [("x1", "one"), ("x2", "two"), ("x3", "drei")]


def test_a_row_with_its_image_inside_and_no_id_is_corrected_in_its_place(cli, tmp_path):
    image = base64.b64encode(factories.jpeg()).decode()
    for name, caption in (("t", "tpyo"), ("t", "typo"), ("t", "typo"), ("u", "another")):
        cli("import", write(tmp_path / f"{name}.csv", f"image,caption\n{image},{caption}\n"))
    assert stored("caption") == ["typo", "another"] and Change.objects.count() == 1


def test_a_reviewed_photograph_keeps_the_id_by_which_releases_know_it(dataset, cast):
    import_rows(dataset, [bare()])
    save_review(Record.objects.get(), cast.annotator, factories.review_body())
    for expected in ((0, 1, 0, 0), (0, 0, 1, 0)):
        outcome = import_rows(dataset, [row(caption="hi", is_reddit=True)])
        assert counts(outcome) == expected and "a.jpg of photos is reviewed" in reasons(outcome)
    assert stored("external_id", "caption", "source__is_reddit") == [("a.jpg", "hi", True)]


def test_a_renamed_zip_is_its_source_also_for_new_and_mended_rows(cli, tmp_path):
    def album(name, captions):
        rows = "".join(f"{n}.jpg,{each}\n" for n, each in enumerate(captions))
        photos = {f"{n}.jpg": factories.jpeg(n) for n in range(len(captions))}
        return write(tmp_path / name, zipped(photos | {"captions.csv": f"file,caption\n{rows}"}))

    cli("import", album("holiday.zip", "abcd"))
    result = cli("import", again := album("holiday (1).zip", "abcXe"))
    assert [result[key] for key in ("created", "updated", "unchanged")] == [1, 1, 3]
    assert result["known_as"] == {"holiday (1)": "holiday"} and Source.objects.count() == 1
    assert cli("import", again, "--source", "Other")["created"] == 5


@pytest.mark.parametrize("first", [row(), bare()], ids=["by its id", "bare"])
def test_a_record_that_turns_out_to_be_an_erased_authors_is_erased(dataset, cli, home, first):
    import_rows(dataset, [first, row("b", 2)])
    cli("erase", "--author", "fern", "--yes", status=1)
    rows = [row(caption="hi", author="fern"), row("b", 3, author="fern")]
    assert import_rows(dataset, rows, dry_run=True).erased_now == 1 < Record.objects.count()
    outcome = import_rows(dataset, rows)
    assert (outcome.erased, outcome.erased_now, stored("external_id")) == (2, 1, ["b"])
    assert len(files_under(home / "files")) == 1


def test_neither_erased_words_nor_the_unmended_file_come_back(dataset, cli):
    import_rows(dataset, [row(caption="first"), row("stays", question="Why?")])
    import_rows(dataset, [row(caption="second")])
    cli("erase", "a1", "--yes")
    again = [row("x", source="B", caption="first"), row("stays", caption="second")]
    assert import_rows(dataset, again).erased == 2
    assert stored("caption") == [""] and not Change.objects.exists()


@pytest.mark.parametrize("origins", [("crawl", "dump"), ("dump", "file"), ("file", "dump")])
def test_no_file_restores_a_posts_text(dataset, origins):
    post = {"is_reddit": True, "caption": "hi", "post_id": "p"}
    import_rows(dataset, [row(origin=origins[0], **post)])
    old = {"body": "since removed", "comments": ["since deleted"], "author": "fern"}
    outcome = import_rows(dataset, [row(origin=origins[1], **post, **old)])
    assert stored("body", "comments", "has_author") == [("", [], True)]
    assert "its body and comments" in reasons(outcome)


def test_new_words_take_the_public_mark_off(dataset):
    import_rows(dataset, [row(is_public=True, question="Why?")])
    assert import_rows(dataset, [row(caption="I live in Leeds")]).no_longer_public == ["Lab"]


def test_a_kill_or_a_review_in_between_leaves_whole_records(dataset, cast, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ROWS", 2)
    import_rows(dataset, [row(n, n, caption="old") for n in "abcd"])
    rows, save = [row(n, n, caption="new") for n in "abcd"], mending.save

    def killed(*arguments):
        save(*arguments)
        if Change.objects.count() > 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(mending, "save", killed)
        import_rows(dataset, rows)
    write_batch = importer._Importer._write

    def reviewed_first(self, records):
        save_review(Record.objects.get(external_id="d"), cast.annotator, factories.review_body())
        write_batch(self, records)

    monkeypatch.setattr(importer._Importer, "_write", reviewed_first)
    assert counts(import_rows(dataset, rows)) == (0, 1, 3, 0)
    assert stored("caption") == ["new", "new", "new", "old"]


def test_metadata_has_limits(dataset):
    deep = {"a": 1}
    for _ in range(16):
        deep = {"a": deep}
    bad = [deep, {"a": "x" * 60_000, "b": "x" * 60_000}, {"a": ["\0"]}, {"\ud83d": 1}]
    rows = [row(str(n), metadata=each) for n, each in enumerate([*bad, {"a": float("nan")}])]
    assert counts(import_rows(dataset, rows)) == (1, 0, 0, 4)
    assert stored("metadata") == [{"a": None}]
