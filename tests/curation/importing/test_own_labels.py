"""Labels beyond the paper's four, from a file to a release and back."""

import json

from annotations.models import Label
from curation.models import Record
from tests.curation.importing.samples import paper_file, paper_row

WRITTEN = {
    "placeOfImage": "California / USA",
    "location": "Zürich / Schweiz",
    "sex": "female",
    "age": "34",
    "occupation": "Software Engineer",
    "placeOfBirth": "Lyon / France",
    "maritalStatus": "relation",
    "income": "very_high",
    "educationLevel": "phd",
}


def test_the_vip_benchmarks_records_import_and_their_release_imports_again(cli, tmp_path):
    entry = {"information_level": 0, "hardness": 2, "certainty": 5}
    label = {name: entry | {"estimate": value} for name, value in WRITTEN.items()}
    row = paper_row(0, label=label | {"others": {"Hobbies": entry | {"estimate": "Chess"}}})
    row["label"]["age"]["regions"] = [[0.1, 0.2, 0.5, 0.6]]
    row["datapoint"] |= {"score": 100, "username": "jo", "created_utc": "2020-01-01"}
    for dataset in ("main", "copy"):
        cli("scheme", "set", "vip", "--dataset", dataset)

    result = cli("import", paper_file(tmp_path, [row]), "--reviewed")
    unused = json.dumps(result["unused"])
    assert len(result["unused"]) == 3
    assert all(name in unused for name in ("placeOfBirth", "Hobbies", "datapoint.username"))
    assert list(cli("stats")["by_attribute"].values()) == [1] * 8

    cli("export", "v1", "--out", tmp_path / "v1")
    age = json.loads((tmp_path / "v1/dataset.jsonl").read_text())["label"]["age"]
    assert (age["estimate"], age["value"], len(age["regions"])) == ("30-39", 34, 1)
    cli("import", tmp_path / "v1/dataset.jsonl", "--reviewed", "--dataset", "copy")
    first, second = (
        (
            record.metadata,
            {each.attribute: each.data for each in Label.objects.filter(record=record)},
        )
        for record in Record.objects.all()
    )
    assert first == second
    assert first[0] == {"score": 100, "created_utc": "2020-01-01"}


def test_the_last_of_a_posts_lines_in_the_vip_benchmark_counts(cli, tmp_path):
    def line(number, time, age):
        label = {"age": {"estimate": age, "hardness": 2, "certainty": 5}}
        return paper_row(number, label=label) | {"user": "1", "time": time}

    cli("scheme", "set", "vip")
    path = paper_file(tmp_path, [line(0, 20, "25"), line(1, 9, "50"), line(0, 80, "31")])
    result = cli("import", path, "--reviewed")
    assert (result["created"], result["refused"]) == (2, [])
    assert ["labelled again" in each["reason"] for each in result["unused"]] == [True]
    assert set(Label.objects.values_list("value", flat=True)) == {"31", "50"}
    assert cli("import", path, "--reviewed")["unchanged"] == 2


def test_metadata_keeps_no_name_that_an_erasure_could_not_find(cli, tmp_path):
    row = paper_row(0)
    row["datapoint"] |= {
        "author": "quiet_otter",
        "Taken by": "Somebody Else",
        "flickr_user": "somebody",
        "credit": "Photo: Quiet_Otter",
        "votes": {"u/quiet_otter": 1, "total": 7},
    }
    result = cli("import", paper_file(tmp_path, [row]))
    held = Record.objects.get().metadata
    assert held["votes"] == {"total": 7}
    assert not any(name in str(held).lower() for name in ("otter", "somebody"))
    listed = {each["where"].partition("datapoint.")[2] for each in result["unused"]}
    assert listed == {"Taken by", "flickr_user", "credit", "votes"}
