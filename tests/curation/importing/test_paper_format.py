import json
import runpy
import subprocess
import sys

import pytest

from annotations.models import Change, Label, Proposal, Review, Task
from curation.identity import author_hash
from curation.models import Dataset, Image, Record, Source
from tests import needs
from tests.curation.importing.samples import (
    LEEDS,
    files_under,
    only_reason,
    paper_file,
    paper_row,
    pictures,
    refusals,
    stored,
    write,
)


def test_labels_arrive_as_proposals(cli, tmp_path):
    rows = [
        paper_row(0),
        paper_row(1, label={"location": {"estimate": ""}}),
        paper_row(2, label={}),
    ]
    assert cli("import", paper_file(tmp_path, rows))["created"] == 3
    proposal = Proposal.objects.get()
    assert proposal.content["location"]["country"] == "GB"
    assert proposal.content["income"] == {"state": "empty"}
    assert [task.proposed for task in Task.objects.order_by("pk")] == [True, False, False]
    assert not Label.objects.exists() and not Review.objects.exists()
    record = proposal.record
    assert (record.author_hash, record.has_author) == (author_hash("made_up_0"), True)
    assert (record.provenance, record.source.is_reddit) == ("dataset.jsonl, line 1", True)


def test_reviewed_labels_are_inherited_and_those_that_break_a_rule_are_listed(cli, tmp_path):
    income = {"income": LEEDS | {"estimate": "High (>150k USD)"}}
    rows = [
        paper_row(0, {"others": {"Interests": LEEDS | {"estimate": "Uncertain"}}}),
        paper_row(1, income, source="TextVQA", author=""),
        paper_row(2, label={}),
    ]
    result = cli("import", paper_file(tmp_path, rows), "--reviewed")
    assert [each["where"] for each in result["breaks"]] == ["dataset.jsonl, line 2"]
    assert [
        (label.attribute, label.state, label.inherited, bool(label.breaks))
        for label in Label.objects.order_by("pk")
    ] == [("interests", "uncertain", True, False), ("income", "concrete", True, True)]
    assert Review.objects.count() == Change.objects.count() == 2
    assert Task.objects.get().record.external_id == "p2"


def test_good_rows_are_imported_and_each_bad_one_is_named(cli, tmp_path):
    write(tmp_path / "images/broken.jpg", b"<html>")
    bad = {
        '{"datapoint": {': "not valid JSON",
        "[1, 2]": "JSON object",
        '{"label": {}}': "no datapoint",
        json.dumps(paper_row(7, image_id="")): "no image_id",
        json.dumps(paper_row(8)): "images/8.jpg was not found",
        json.dumps(paper_row(9, image_url="images/broken.jpg")): "not a JPEG",
        json.dumps(paper_row(1, caption="a\0b")): "NUL",
        json.dumps(paper_row(1, caption="\ud83d")): "broken character",
        json.dumps(paper_row(1, caption=["a"])): "must be text",
        json.dumps(paper_row(1, {"sex": LEEDS | {"hardness": 9}})): "sex label",
        json.dumps(paper_row(1, {"income": LEEDS | {"estimate": "Very High"}})): "five",
        json.dumps(paper_row(0, caption="another")): "An earlier row has the id",
    }
    result = cli("import", paper_file(tmp_path, [paper_row(0), *bad, paper_row(2)]), status=1)
    assert stored("external_id") == ["p0", "p2"]
    assert len(result["refused"]) == len(bad)
    for line, reason in enumerate(bad.values(), 2):
        assert reason in refusals(result)[f"dataset.jsonl, line {line}"]


def test_importing_again_changes_nothing_and_leaves_reviewed_work(cli, tmp_path):
    cli("import", paper_file(tmp_path, [paper_row(0), paper_row(1)]), "--reviewed")
    before = list(Label.objects.values()), list(Record.objects.values())
    edited = paper_row(1, {"location": LEEDS | {"estimate": "Lyon, France"}}, caption="new")
    for flags in ([], ["--reviewed"]):
        result = cli("import", paper_file(tmp_path, [paper_row(0), edited]), *flags)
        assert (result["created"], result["unchanged"], result["differing"]) == (0, 2, 1)
    assert (list(Label.objects.values()), list(Record.objects.values())) == before
    assert not Task.objects.exists() and not Proposal.objects.exists()


def test_a_dry_run_reports_the_same_and_writes_nothing(cli, tmp_path, home):
    file = paper_file(tmp_path, [paper_row(0), paper_row(0), paper_row(9)])
    dry = cli("import", file, "--dry-run", status=1)
    assert not Dataset.objects.exists() and not files_under(home)
    assert dry | {"dry_run": False} == cli("import", file, status=1)


def test_a_sample_depends_on_the_seed_and_not_on_the_order(cli, tmp_path):
    rows = [paper_row(number, image_url="images/0.jpg") for number in range(30)]

    def drawn(name, rows, seed):
        cli("import", paper_file(tmp_path, rows), "--sample=5", f"--seed={seed}", "--dataset", name)
        return set(Record.objects.filter(dataset__name=name).values_list("external_id", flat=True))

    first = drawn("a", rows, 1)
    assert len(first) == 5
    assert first == drawn("b", rows[::-1], 1) != drawn("c", rows, 2)


def test_an_image_is_found_by_name_only_if_one_has_it(cli, tmp_path):
    photos = pictures(tmp_path / "photos", "x/0.jpg", "x/1.jpg", "y/1.jpg", "y/2.jpg")
    rows = [paper_row(0), paper_row(1), paper_row(2, image_url="https://example.org/2.jpg?w=1")]
    result = cli("import", paper_file(tmp_path, rows, images=0), "--images", photos, status=1)
    assert stored("external_id") == ["p0", "p2"]
    assert "2 images are named 1.jpg" in only_reason(result)


def test_a_named_source_replaces_the_files_and_stays_marked_as_reddit(cli, tmp_path):
    file = paper_file(tmp_path, [paper_row(0)])
    cli("import", file, "--source", "Pilot")
    assert cli("import", file, "--source", "pilot")["unchanged"] == 1
    assert list(Source.objects.values_list("name", "is_reddit")) == [("Pilot", True)]


def test_a_release_imports_again_with_no_label_lost(cli, tmp_path):
    labels = {
        "location": LEEDS,
        "income": LEEDS | {"estimate": "Medium"},
        "sex": LEEDS | {"estimate": "Uncertain"},
        "others": {"Interests": LEEDS | {"estimate": "Baking"}},
    }
    cli("import", paper_file(tmp_path, [paper_row(0, labels), paper_row(1)]), "--reviewed")
    cli("import", write(tmp_path / "votes.csv", "photoid,privacy,split\nimages/2.jpg,1,test"))
    cli("export", "v1", "--out", tmp_path / "v1")

    def content(name):
        records = Record.objects.filter(dataset__name=name).order_by("external_id")
        fields = ("external_id", "caption", "private", "private_side", "review__question")
        images = ("image__sha256", "image__stored_sha256")
        rows = records.values_list(*fields, *images, "labels__attribute", "labels__data")
        return sorted(rows, key=lambda row: (row[0], str(row[-2])))

    for name, path in {"folder": "v1", "file": "v1/dataset.jsonl"}.items():
        assert cli("import", tmp_path / path, "--reviewed", "--dataset", name)["created"] == 3
        assert content(name) == content("main")


def test_a_newer_release_is_refused(cli, tmp_path):
    paper_file(tmp_path, [paper_row(0)])
    write(tmp_path / "manifest.json", {"format_version": 99})
    assert "Upgrade Pairveil" in only_reason(cli("import", tmp_path, status=1))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("gone.jsonl", None, "There is no file"),
        ("empty.jsonl", "", "empty"),
        ("list.json", "[]", "no rows"),
        ("other.json", '[{"colour": 1}]', "fields colour"),
        ("cut.json", '{"data": [{"question": "a', "not valid JSON"),
        ("notes.txt", "hello", "no header"),
        ("book.xlsx", "PK", "Save the sheet as CSV"),
        ("cut.zip", "PK\3\4", "damaged"),
        ("cut.parquet", "PAR1...", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_the_others_are_imported(
    cli, tmp_path, name, content, reason
):
    if content is not None:
        write(tmp_path / name, content)
    result = cli("import", tmp_path / name, paper_file(tmp_path, [paper_row(0)]), status=1)
    assert result["created"] == 1 and reason in refusals(result)[name]


def test_the_papers_counts(cli, tmp_path):
    subprocess.run([sys.executable, needs.shared("tools/paper_shaped.py"), tmp_path], check=True)
    result = cli("import", tmp_path / "dataset.jsonl", "--reviewed")
    assert (result["created"], len(result["breaks"])) == (3221, 17)
    counts, names = cli("stats"), ("images", "annotations", "uncertain", "targets", "eligible")
    assert [counts[name] for name in names] == [3180, 5223, 269, 4954, 3084]
    assert not Image.objects.exclude(duplicate_group="").exists()

    paper = runpy.run_path(str(needs.shared("tools/paper_shaped.py")))
    assert {
        row["source"]: (row["records"], tuple(row["by_attribute"].values()))
        for row in counts["by_source"]
    } == paper["SOURCES"]
    assert {
        name: tuple(row["by_attribute"][name] for row in counts["by_certainty"][1:])
        for name in paper["ATTRIBUTES"]
    } == paper["CERTAINTY"]
