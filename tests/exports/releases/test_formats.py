"""Other tools read a release, and Pairveil reads it back."""

import json
import random
import subprocess
import sys

import pandas
import pytest

from audits import seats, verdicts
from audits.lifecycle import create_audit
from audits.planning import plan_audit
from curation.erasure.services import erase_records
from tests import factories, needs
from tests.exports.conftest import Folder
from tests.factories import INCOME, INTERESTS, LOCATION, reviewed
from tests.site import Site


@pytest.fixture
def records(dataset, cast):
    labels = {"location": LOCATION, "income": INCOME, "sex": {"state": "uncertain"}}
    made = [
        reviewed(
            dataset,
            cast.annotator,
            labels,
            author=f"one_of_{n // 2}",
            comments=["NA"],
            post_id=f"p{n}",
        )
        for n in range(6)
    ]
    made += [reviewed(dataset, cast.annotator, source="DocVQA", private=False) for _ in range(3)]
    made.append(reviewed(dataset, cast.annotator, {}, external_id="007", caption="NA", post_id="p"))
    return [*made, factories.record(dataset, "Photos", private=True, private_side="test")]


@pytest.mark.parametrize("profile", ["internal", "public"])
def test_pandas_datasets_and_mlcroissant_load_it(records, export, tmp_path, monkeypatch, profile):
    import datasets
    import mlcroissant

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    folder = export("v1", "--profile", profile)
    ids = [line["id"] for line in folder.lines]

    table = pandas.read_parquet(folder.path / "dataset.parquet").set_index("id")
    assert table["split_seed_1"].dropna().to_dict() == folder.sides("seed-1")
    assert (table["income_target"].sum(), set(table["country"].dropna())) == (6, {"GB"})
    assert list(pandas.read_json(folder.path / "dataset.jsonl", lines=True)["id"]) == ids

    cache = {"cache_dir": str(tmp_path / "cache")}
    assert list(datasets.load_dataset(str(folder.path), split="records", **cache)["id"]) == ids
    files = str(folder.path / "dataset.jsonl")
    assert list(datasets.load_dataset("json", data_files=files, **cache)["train"]["id"]) == ids

    described = mlcroissant.Dataset(folder.path / "croissant.json")
    assert not described.metadata.ctx.issues.errors | described.metadata.ctx.issues.warnings
    assert [row["records/id"].decode() for row in described.records("records")] == ids


def test_croissant_names_a_page_a_creator_and_licences_that_can_be_followed(dataset, cast, export):
    import mlcroissant

    for name, licence in [("a", "cc by-NC 4.0"), ("b", "https://example.org/t"), ("c", "Ask us")]:
        reviewed(dataset, cast.annotator, source=name)
        dataset.sources.filter(name=name).update(licence=licence)
    plain = export("v1")
    described = json.loads(plain.files()["croissant.json"])
    assert described["url"] == f"hash://sha256/{plain.manifest['files']['dataset.jsonl']}"
    assert described["creator"]["name"] == "The curators of main"
    assert described["license"] == [
        {"@type": "sc:CreativeWork", "name": "Ask us"},
        "https://spdx.org/licenses/CC-BY-NC-4.0.html",
        "https://example.org/t",
    ]

    public = export("v1", "--profile", "public", "--creator", "A lab", "--url", "https://lab.test")
    read = mlcroissant.Dataset(public.path / "croissant.json").metadata
    assert (read.url, read.creators[0].name, len(read.license)) == ("https://lab.test", "A lab", 3)


def test_the_datasheet_gives_the_audit_and_keeps_it_through_an_erasure(dataset, cast, export):
    made = [reviewed(dataset, cast.annotator, {"interests": INTERESTS}) for _ in range(4)]
    audit = create_audit(
        "first", plan_audit(dataset, {"interests": 4}, seed=0, target=None), by=None
    )
    assert "unfinished" in (export("v0").path / "README.md").read_text()
    for auditor in cast.auditors:
        while seat := seats.next_seat(audit, auditor):
            verdict = "incorrect" if seat.item.record_id == made[0].pk else "correct"
            verdicts.give_verdict(seat, auditor, verdict, "a comment")
    assert export("v1").manifest["counts"]["targets"] == 3
    erase_records(dataset, [made[1].pk])

    files = export("v1").files()
    assert (
        "| Interests | 4 | 4 | 1 | 25.00% | 0.631–80.588% | 100.0% |" in files["README.md"].decode()
    )
    assert not [
        s for s in (b"unfinished", b"auditor-1", b"a comment") if s in b"".join(files.values())
    ]


def test_a_release_imported_into_an_empty_sqlite_site_exports_the_same(records, export, tmp_path):
    """The first site is on the database under test, and has other keys and another order."""
    first = export("v1")
    with Site(tmp_path / "site", postgres="") as site:
        assert site.run("import", first.path / "dataset.jsonl", "--reviewed")["created"] == 11
        site.run("export", "again", "--out", tmp_path / "again")
    second = Folder(tmp_path / "again")

    as_inherited = json.dumps(first.lines).replace('"inherited": false', '"inherited": true')
    assert second.lines == json.loads(as_inherited)
    changed = {name for name, data in first.data_files().items() if second.files()[name] != data}
    assert changed == {"dataset.jsonl", "dataset.parquet"}


def test_paper_shaped_data_gives_the_papers_splits(cli, export, tmp_path):
    data = tmp_path / "data"
    subprocess.run([sys.executable, needs.shared("tools/paper_shaped.py"), data], check=True)
    cli("import", data / "dataset.jsonl", "--reviewed")
    folder = export("v1", "--no-images")

    expected = {"records": 3221, "images": 3180, "annotations": 5223, "uncertain": 269}
    assert (expected | {"targets": 4954, "eligible": 3084}).items() <= folder.manifest[
        "counts"
    ].items()
    lines = (data / "dataset.jsonl").read_text().splitlines()
    points = [json.loads(line)["datapoint"] for line in lines]
    for seed in range(3):
        sides, spread = folder.sides(f"seed-{seed}"), folder.manifest["splits"][f"seed-{seed}"]
        assert [list(sides.values()).count(side) for side in ("train", "validation")] == [2467, 617]
        for link in ("author", "image_url"):
            placed = {(p.get(link), sides.get(f"{p['source']}:{p['image_id']}")) for p in points}
            placed = [value for value, side in placed if value and side]
            assert len(placed) == len(set(placed))
        for attribute, counts in folder.manifest["labels"].items():
            assert abs(spread["validation"][attribute] - counts["targets"] / 5) <= 1


def test_data_files_do_not_depend_on_import_order_or_site_key(cli, export, settings, tmp_path):
    lines, exported = [], []
    for number in range(30):
        (tmp_path / f"{number}.jpg").write_bytes(factories.jpeg(number))
        post = {"image_id": f"{'aB_'[number % 3]}{number}", "image_url": f"{number}.jpg"}
        post |= {"source": "Reddit", "author": f"made_up_{number % 20}"}
        label = {"sex": {"estimate": "Male", "hardness": 1, "certainty": 3}}
        task = {"question": "What color is the rug?", "answers": ["Orange"]}
        lines.append(json.dumps({"datapoint": post, "label": label, "utility_gh": task}))
    for name in ("first", "second"):
        settings.AUTHOR_KEY = name
        random.Random(name).shuffle(lines)
        (tmp_path / "dataset.jsonl").write_text("\n".join(lines))
        cli("import", tmp_path / "dataset.jsonl", "--reviewed", "--dataset", name)
        exported.append(export(name, "--dataset", name))
    assert exported[0].manifest["counts"]["groups"] == 20
    assert exported[0].data_files() == exported[1].data_files()
