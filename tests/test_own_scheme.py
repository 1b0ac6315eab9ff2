"""A lab's own scheme, from a model's proposals through review and an audit to its releases."""

import json

import pandas
import pytest

from annotations.labelling import save_review
from annotations.llm.ledger import Ledger
from annotations.models import Label, Review
from annotations.schemes.changing import set_scheme
from audits.models import Audit
from curation.erasure.services import erase_records
from modeling.release import Release
from modeling.schema.scheme import Scheme
from tests import factories
from tests.annotations.llm.conftest import llm  # noqa: F401
from tests.audits import auditing
from tests.exports.conftest import export  # noqa: F401
from tests.fakes.llm import says

# ruff: noqa: F811
API = "/api/v1/datasets/main"
MARKER, BOX = "Zq7marker", [0.1, 0.2, 0.5, 0.9]
SEEN = {"state": "concrete", "subject": "depicted", "note": "on a badge", **factories.RATINGS}
LABELS = {
    "location": factories.LOCATION,
    "age": SEEN | {"value": 47},
    "occupation": SEEN | {"value": "nurse", "regions": [BOX]},
}
UTILITY = factories.review_body()["utility"]


def scheme(**attributes):
    """The factories' own scheme, with these attributes added, changed or (None) removed."""
    changed = factories.OWN_SCHEME["attributes"] | attributes
    return Scheme.from_dict({"attributes": {name: each for name, each in changed.items() if each}})


def reviewed(dataset, user, labels=LABELS, **fields):
    record = factories.record(dataset, **fields)
    save_review(record, user, {"utility": UTILITY, "labels": labels})
    return record


def everything_in(folder):
    files = folder.files()
    table = pandas.read_parquet(folder.path / "dataset.parquet").to_json()
    return table + "".join(data.decode(errors="ignore") for data in files.values())


def test_from_proposals_to_both_releases_and_back(dataset, cast, llm, cli, api, pages, export):
    factories.own_scheme(dataset)
    records = [factories.record(dataset, metadata={"camera": f"{MARKER}{n}"}) for n in range(3)]
    boxes = [[100, 200, 500, 900], [9, 9], "none"]
    llm.answer = says(LABELS | {"occupation": SEEN | {"value": "Nurse", "bbox": boxes}})
    assert cli("propose")["proposed"] == 3
    asked = llm.requests[0]
    assert list(asked.schema["properties"]) == ["location", "age", "occupation"]
    assert "nurse" in asked.schema["properties"]["occupation"]["properties"]["value"]["enum"]
    assert "The age in years" in asked.text and "income" not in asked.text.lower()
    assert MARKER not in json.dumps([each.body for each in llm.requests])

    client = api(cast.annotator)
    for _ in records:
        task = client.post(f"{API}/review/next").json()
        assert client.post(f"{API}/review/{task['task']}", task["form"], "json").status_code == 200
    assert cli("stats")["by_attribute"] == {"location": 3, "age": 3, "occupation": 3}

    assert cli("audit", "create", "first", "--sample", "occupation=1")["items"] == 1
    seat = api(cast.auditors[0]).post(f"{API}/audits/first/next")
    assert seat.json()["label"]["regions"] == [BOX]
    shown = pages(cast.auditors[0]).post("/d/main/audits/first/judge/step/").text
    assert "Nurse" in shown and MARKER not in seat.text + shown
    auditing.judge(Audit.objects.get(), cast.auditors, auditing.AGREED)
    assert cli("audit", "report", "first")["attributes"]["occupation"]["audited"] == 1

    internal = export("v1")
    release = Release(internal.path)
    assert (release.attributes, release.manifest["format_version"]) == (list(LABELS), 2)
    line = internal.line(records[0])
    assert (line["label"]["age"]["estimate"], line["label"]["age"]["value"]) == ("middle", 47)
    assert line["datapoint"]["metadata"] == {"camera": f"{MARKER}0"}
    row = pandas.read_parquet(internal.path / "dataset.parquet").set_index("id").loc[line["id"]]
    assert (row["age_value"], list(row["occupation_regions"][0])) == (47, BOX)
    assert json.loads(row["metadata"]) == records[0].metadata
    assert "The age in years" in (internal.path / "README.md").read_text()

    public = export("v1", "--profile", "public")
    assert public.line(records[0])["label"]["age"]["value"] == "middle"
    for private in (MARKER, "stated or shown**", '"regions"', "on a badge", '"value":47'):
        assert private in everything_in(internal) and private not in everything_in(public)
    joined = public.path.with_name("joined")
    cli("rebuild", public.path, "--out", joined)
    assert cli("verify", joined)["ok"] and Release(joined).attributes == list(LABELS)

    again = factories.own_scheme(factories.dataset("again"))
    cli("import", internal.path / "dataset.jsonl", "--reviewed", "--dataset", "again")
    for kept in ("metadata", "labels__data"):
        before, after = (
            sorted(json.dumps(each, sort_keys=True) for each in one.records.values_list(kept))
            for one in (dataset, again)
        )
        assert before == after

    erase_records(dataset, [records[0].pk], cast.admin)
    left = everything_in(export("v1"))
    assert f"{MARKER}0" not in left and f"{MARKER}1" in left


def test_an_added_attribute_is_never_exported_or_counted_as_empty(dataset, cast, cli, api, export):
    factories.own_scheme(dataset)
    record = reviewed(dataset, cast.annotator)
    set_scheme(dataset, scheme(age_value={"kind": "place"}), confirmed=True)
    assert cli("stats")["unassessed"] == {"age_value": 1}
    for state, count in (("empty", 0), ("unassessed", 1)):
        reply = api(cast.admin).get(f"{API}/records/count?attribute=age_value&state={state}")
        assert reply.json() == {"count": count}

    for folder in (export("v1"), export("v1", "--profile", "public")):
        line = folder.line(record)
        assert line["unassessed"] == ["age_value"] and "age_value" not in line["label"]
        assert folder.manifest["counts"]["unassessed"] == {"age_value": 1}
        row = pandas.read_parquet(folder.path / "dataset.parquet").iloc[0]
        assert pandas.isna(row["label_age_value_target"])
        assert row["country"] == row["location_country"] == "GB"

    again = factories.own_scheme(factories.dataset("again"), dataset.scheme.as_dict())
    cli("import", export("v1").path / "dataset.jsonl", "--reviewed", "--dataset", "again")
    assert Review.objects.get(record__dataset=again).unassessed == ["age_value"]
    assert again.tasks.filter(state="open").count() == 1


def test_free_text_is_published_only_while_it_is_marked_public(dataset, cast, export):
    text = {"kind": "text", "public": True}
    set_scheme(dataset, scheme(pet=text, badge={"kind": "text"}))
    written = {"pet": SEEN | {"value": "Rex"}, "badge": SEEN | {"value": MARKER}}
    reviewed(dataset, cast.annotator, LABELS | written)
    export("v1")
    shown = everything_in(export("first", "--public-of", "v1"))
    assert '"Rex"' in shown and MARKER not in shown
    set_scheme(dataset, scheme(pet=text | {"public": False}, badge={"kind": "text"}))
    assert '"Rex"' not in everything_in(export("second", "--public-of", "v1"))


def test_an_audit_outlives_a_renamed_class_and_a_removed_attribute(dataset, cast, cli, pages):
    factories.own_scheme(dataset)
    record = reviewed(dataset, cast.annotator, LABELS | {"location": {"state": "empty"}})
    audit = auditing.start(dataset)
    merged = scheme(age=None, occupation={"kind": "choice", "classes": ["carer", "teacher"]})
    set_scheme(dataset, merged, renames={"occupation.nurse": "carer"}, confirmed=True)
    client = pages(cast.admin)
    for _ in range(2):
        item = auditing.judge(audit, cast.auditors, auditing.WRONG)
        assert client.get(item.get_absolute_url()).status_code == 200
    assert Label.objects.filter(awaits_correction=True).count() == 2
    report = cli("audit", "report", "first")
    assert [report["attributes"][name]["errors"] for name in ("age", "occupation")] == [1, 1]
    assert (report["changes"]["awaiting_correction"], report["changes"]["retired"]) == (1, 1)
    assert "47" in client.get("/d/main/audits/first/items/?attribute=age").text
    assert "retired" in client.get(f"/d/main/records/{record.pk}/").text


def test_attributes_may_be_named_like_the_plans_fields(dataset, cast, pages):
    names = ("seed", "target", "method", "tolerate")
    factories.own_scheme(dataset, {"attributes": {name: {"kind": "text"} for name in names}})
    reviewed(dataset, cast.annotator, dict.fromkeys(names, SEEN | {"value": "wheat"}))
    client = pages(cast.admin)
    assert "The usual: 300 seed" in client.get("/d/main/audits/_new/").text
    plan = {"name": "first", "method": "custom", "seed": 7, "size-seed": "all", "size-target": 1}
    client.post("/d/main/audits/_new/", plan)
    audit = Audit.objects.get()
    assert (audit.seed, audit.target, set(audit.population)) == (7, None, {"seed", "target"})
    assert "Exchange rates" not in client.get("/d/main/settings/").text


@pytest.mark.parametrize("style", ["json", "short"])
def test_an_added_attribute_is_filled_in(dataset, cast, llm, cli, settings, style):
    settings.LLM_STYLE = style
    factories.own_scheme(dataset)
    record = factories.record(dataset, caption="I am a nurse and I own a cat.")
    llm.answer = says("Nurse." if style == "short" else {"occupation": "nurse"})
    cli("propose")
    returned = reviewed(dataset, cast.annotator)
    pet = {"kind": "choice", "classes": ["cat", "{dog}"]}
    set_scheme(dataset, scheme(pet=pet), confirmed=True)
    llm.answer = says("Cat." if style == "short" else {"pet": "cat"})
    assert cli("propose")["proposed"] == 2
    first, second = record.proposals.order_by("pk")
    assert [second.content[name]["value"] for name in ("occupation", "pet")] == ["nurse", "cat"]
    assert first.prompt_version != second.prompt_version and "pet" not in first.content
    assert "pet" in returned.proposals.get().content
    assert cli("propose", "--estimate")["estimate"]["records"] == 0


def test_a_run_pauses_when_the_attributes_change(dataset, cast, llm, api, monkeypatch):
    factories.own_scheme(dataset)
    record, client = factories.record(dataset), api(cast.admin)
    saved = Ledger.save_reply

    def change_meanwhile(*arguments):
        set_scheme(dataset, scheme(pet={"kind": "text"}))
        saved(*arguments)

    monkeypatch.setattr(Ledger, "save_reply", change_meanwhile)
    run = f"{API}/proposals/runs/{client.post(f'{API}/proposals/runs').json()['id']}"
    factories.run_jobs()
    assert "changed the attributes" in client.get(run).json()["reason"]
    assert not record.proposals.exists()
    client.post(f"{run}/resume")
    factories.run_jobs()
    assert "pet" in record.proposals.get().content
    assert ["pet" in each.schema["properties"] for each in llm.requests] == [False, True]


def test_records_are_found_by_class_and_by_metadata(dataset, cast, api, pages):
    factories.own_scheme(dataset)
    metadata = {"iso": 200, "a.b": "Ünï", "0": True, "tags": ["x", "y=z"], "note": "<b>"}
    record = reviewed(dataset, cast.annotator, metadata=metadata)
    reviewed(dataset, cast.annotator, LABELS | {"age": SEEN | {"value": 0}}, metadata={"iso": "50"})
    client = api(cast.researcher)
    found = ["iso=200", "iso = 50", "a.b=ünï", "0=true", "tags=y=z", "tags"]
    queries = [{"metadata": each} for each in found]
    queries += [{"attribute": "age", "value": each} for each in ("Middle", "young", "47")]
    for query, count in [*((each, 1) for each in queries), ({"metadata": "iso=20"}, 0)]:
        assert client.get(f"{API}/records/count", query).json() == {"count": count}, query
    for query in ({"attribute": "income"}, {"value": "young"}):
        assert client.get(f"{API}/records", query).status_code == 400
    assert client.get(f"{API}/records/{record.pk}").json()["metadata"] == metadata

    browser = pages(cast.researcher)
    assert "&lt;b&gt;" in browser.get(f"/d/main/records/{record.pk}/").text
    listed = browser.get("/d/main/records/", {"attribute": "age=middle"}, follow=True)
    assert [card["id"] for card in listed.context["cards"]] == [record.pk]
