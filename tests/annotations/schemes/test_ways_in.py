"""The command, the API and the page, and what annotators are shown."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Label
from annotations.schemes import guidelines
from annotations.schemes.changing import set_scheme
from annotations.schemes.forms import AttributeForm
from curation.models import Dataset
from modeling.schema.scheme import PRESETS, Scheme
from tests import factories
from tests.annotations.schemes.editing import PET, change, edited, reviewed

API, PAGE = "/api/v1/datasets/main/scheme", "/d/main/scheme/"
BAD = '[attributes.age]\nkind = "numbr"\n'


def test_the_command_sets_a_file_once_and_a_bad_one_never(cli, tmp_path):
    path = tmp_path / "scheme.toml"
    path.write_text(Scheme(factories.OWN_SCHEME).to_toml(), "utf-16", newline="\r\n")
    assert [cli("scheme", "set", path)["changed"] for _ in range(2)] == [True, False]
    path.write_text(BAD)
    assert "Line 2" in cli("scheme", "set", path, status=1)["error"]
    shown = cli("scheme", "show")
    assert (shown["version"], list(shown["attributes"])) == (2, ["location", "age", "occupation"])

    cli("scheme", "set", "vip")
    dataset = Dataset.objects.get()
    assert (len(dataset.scheme), dataset.income_scale) == (8, "five")
    assert dataset.scheme.guidelines == shown["guidelines"]
    assert cli("scheme", "show", "--at", 2) == shown
    assert [each["version"] for each in cli("scheme", "versions")["versions"]] == [1, 2, 3]


def test_the_command_sends_labels_back_only_when_told_to(cli, own, cast, tmp_path):
    reviewed(own, cast.annotator, occupation="nurse")
    path = tmp_path / "scheme.toml"
    path.write_text(Scheme(edited(own, occupation={"classes": ["carer"]})).to_toml())
    refusal = cli("scheme", "set", path, status=1)["error"]
    assert "go back to review: 1 in occupation" in refusal and "--yes" in refusal
    assert "choices" in cli("scheme", "set", path, "--rename=occupation.nurse=x", status=1)["error"]
    renaming = ("scheme", "set", path, "--rename", "occupation.nurse=carer")
    assert cli(*renaming, "--dry-run")["touches"]["labels"]["changed"] == {"occupation": 1}
    assert Label.objects.get().value == "nurse"
    assert [cli(*renaming)["version"] for _ in range(2)] == [2, 2]
    assert Label.objects.get().value == "carer"


def test_the_command_asks_only_for_what_cannot_be_undone(cli, own, cast, tmp_path):
    reviewed(own, cast.annotator, occupation="nurse", age=34)
    path, first = tmp_path / "scheme.toml", edited(own)

    def run(scheme, *flags, status=0):
        path.write_text(Scheme(scheme).to_toml())
        cli("scheme", "set", path, *flags, status=status)
        return set(Label.objects.filter(retired=False).values_list("value", flat=True))

    assert run(edited(own, pet=PET, age={"bands": {"adult": [18, 120]}})) == {"34", "nurse"}
    assert run(edited(own, occupation=None)) == {"34"}
    assert run(first) == {"34", "nurse"}
    merging = edited(own, occupation={"classes": ["teacher"]}), "--rename=occupation.nurse=teacher"
    assert run(*merging, status=1) == {"34", "nurse"}
    assert run(*merging, "--yes") == {"34", "teacher"}


def test_the_api_takes_back_what_it_gave_and_overwrites_no_newer_version(own, cast, api):
    reviewed(own, cast.annotator, age=34)
    client = api(cast.admin)
    opened = client.get(API).json()
    assert not client.put(API, opened).json()["changed"]
    opened["attributes"]["age"]["bands"] = {"young": [0, 29]}
    assert client.put(API, opened | {"dry_run": True}).json()["needs_confirming"]
    assert client.put(API, opened).json()["errors"][0]["code"] == "unconfirmed"
    assert client.put(API, {"guidelines": "New."}).json()["version"] == 2
    stale = client.put(API, opened | {"confirm": True})
    assert stale.status_code == 409 and "Changed the guidelines." in stale.text
    newest = client.get(f"{API}/versions").json()["results"][0]
    assert (newest["user"], newest["changes"]) == ("admin", ["Changed the guidelines."])


@pytest.mark.parametrize(
    ("given", "attributes"),
    [
        ({"preset": "vip"}, list(PRESETS["vip"].scheme)),
        ({"attributes": {"pet": PET}}, ["pet"]),
        ({"attributes": ["age"]}, None),
        ({"labels": ["age"]}, None),
        ({"preset": "mine"}, None),
        ({"toml": BAD}, None),
        ({"preset": "vip", "attributes": {"pet": PET}}, None),
    ],
)
def test_a_new_dataset_gets_its_scheme_or_is_refused(dataset, api, given, attributes):
    client = api(factories.person(dataset, "admin", "admin"))
    reply = client.post("/api/v1/datasets/", {"name": "new"} | given)
    made = Dataset.objects.filter(name="new").first()
    assert (reply.status_code, made and list(made.scheme)) == (201 if made else 400, attributes)


def as_sent(reply):
    """What a browser would send of the page's form."""
    form = reply.context["form"]
    fields = [field for each in (form, *form.attributes) for field in each]
    sent = {each.html_name: each.value() for each in fields if each.value()}
    return sent | {"attribute": [each.prefix for each in form.attributes]}


def test_the_page_makes_no_version_of_what_it_showed(own, cast, pages):
    change(own, note={"kind": "text", "public": True, "questions": ["Well?"]})
    client = pages(cast.admin)
    assert "Nothing differs" in client.post(PAGE, as_sent(client.get(PAGE)), follow=True).text
    download = client.get(f"{PAGE}2/scheme.toml").content
    loaded = client.post(PAGE, {"file": SimpleUploadedFile("a.toml", download)})
    assert as_sent(loaded) == as_sent(client.get(PAGE))
    assert "Line 2" in client.post(PAGE, {"file": SimpleUploadedFile("a.toml", BAD.encode())}).text

    typed = as_sent(loaded) | {"a2-classes": "judge"}
    assert 'value="judge"' in client.post(PAGE, typed, headers={"HX-Request": "true"}).text
    refused = client.post(PAGE, typed | {"a1-bands": "young 0-30\nold 30-99"})
    assert "overlap" in refused.context["form"].attributes[1].errors["bands"][0]
    assert Dataset.objects.get(pk=own.pk).scheme_version == 2


def test_the_page_applies_only_what_it_has_shown(own, cast, pages):
    reviewed(own, cast.annotator, occupation="nurse")
    client = pages(cast.admin)
    typed = as_sent(client.get(PAGE)) | {"a2-name": "Job", "a2-classes": "carer"}
    shown = client.post(PAGE, typed)
    assert "go back to review: 1 in occupation" in shown.text

    typed |= {"rename:occupation.nurse": "carer", "shown": shown.context["stamp"]}
    shown = client.post(PAGE, typed)
    assert "change their name or class: 1 in occupation" in shown.text

    change(own, pet=PET)
    shown = client.post(PAGE, typed | {"shown": shown.context["stamp"]})
    assert "changed while you were editing" in shown.text and "Removed pet." in shown.text
    assert client.post(PAGE, typed | {"shown": shown.context["stamp"]}).status_code == 302
    assert list(Label.objects.values_list("attribute", "value")) == [("job", "carer")]


@pytest.mark.parametrize(
    "line", ["top 10: 0 to 1,000", "top 10 0-1000", "top 10 = [0, 1000]", "top 10: 0 – 1000"]
)
def test_a_band_as_people_type_it(line):
    form = AttributeForm({"name": "rank", "kind": "number", "bands": line})
    assert form.is_valid() and form.cleaned_data["bands"] == {"top 10": [0, 1000]}


def test_guidelines_run_nothing_and_load_nothing():
    html = guidelines.as_html(
        "# Title\n<script>x</script> **b** [a](javascript:x) ![i](https://example.org/i.png)"
    )
    assert "<h3>Title</h3>" in html and "<strong>b</strong>" in html
    assert not any(each in html for each in ("<script", 'href="javascript', "<img"))


def test_only_guidelines_of_a_usual_length_are_matched_line_by_line():
    assert guidelines.diff("a\n\nb", "a\n\nc") == [(" ", "a"), ("-", "b"), ("+", "c")]
    assert [sign for sign, _ in guidelines.diff("a\nb\n" * 600, "b\na\n" * 600)] == ["-", "+"]


def test_an_annotator_is_shown_each_change_until_they_have_looked(own, cast, pages):
    client = pages(cast.annotator)
    set_scheme(own, Scheme(edited(own, pet=PET) | {"guidelines": "Look twice."}), cast.admin)
    first, second = (client.get("/d/main/guidelines/").text for _ in range(2))
    assert "Changed since you last looked" in first and "<ins>Look twice.</ins>" in first
    assert "Changed since you last looked" not in second and "Added pet (choice)." in second
    change(own, pet=None)
    assert [each.number for each in guidelines.news_for(own, cast.annotator).versions] == [3]
    assert guidelines.news_for(own, factories.person(own, "newcomer", "annotator")) is None
