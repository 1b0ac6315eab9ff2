from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations import labelling
from annotations.browse import search
from annotations.models import Label, SearchText, Task
from curation.erasure.services import erase_records
from curation.identity import author_hash
from curation.models import Image
from tests import factories
from tests.curation.importing.samples import paper_file, paper_row
from tests.factories import INCOME, INTERESTS, LOCATION

PAGE, CALL = "/d/main/records/", "/api/v1/datasets/main/records"


@pytest.fixture
def records(dataset, cast):
    def reviewed(id, labels, **fields):
        return factories.reviewed(dataset, cast.annotator, labels, external_id=id, **fields)

    leeds = reviewed("leeds", {"location": LOCATION, "sex": {"state": "uncertain"}}, author="fern")
    income = reviewed("income", {"income": INCOME}, comments=['Schöne "Grüße"'], private=True)
    reviewed("vqa", {"interests": INTERESTS}, source="TextVQA", image=leeds.image, private=True)
    Label.objects.filter(record__external_id="vqa").update(inherited=True, breaks=["No author."])
    sent_back = reviewed("back", {"location": LOCATION})
    labelling.send_back(sent_back.labels.get(), None, "Wrong city", "")
    new = factories.record(dataset, external_id="new", caption="100% ÉCLAIRS", body="from a tin")
    post = {"caption": "", "comments": ["L’École [sic]", "한글"], "subreddit": "Plants"}
    factories.record(dataset, external_id="school", **post)
    factories.record(dataset, external_id="own", caption="", subreddit="u_fern")
    flagged = factories.record(dataset, external_id="flagged", caption="")
    Task.objects.filter(record=flagged).update(state="flagged")
    labelling.exclude(factories.record(dataset, external_id="out", caption=""), cast.admin, "minor")
    labelling.save_vote(income, cast.annotator, private=False)
    labelling.save_vote(new, cast.annotator, private=True)
    Image.objects.filter(pk__in=[new.image_id, flagged.image_id]).update(duplicate_group="a")
    factories.record(cast.outsider.memberships.get().dataset, external_id="elsewhere")


FOUND = {
    "": "leeds income vqa back new school own flagged out",
    "source=textvqa&status=": "vqa",
    "source_id=new": "new",
    "status=unreviewed": "new school own flagged",
    "status=flagged": "flagged",
    "status=reviewed": "leeds income vqa back",
    "status=sent_back": "back",
    "status=excluded": "out",
    "attribute=location": "leeds back",
    "state=uncertain": "leeds",
    "attribute=location&state=uncertain": "",
    "attribute=location&state=empty": "income vqa",
    "inherited=true": "vqa",
    "inherited=false": "leeds income back",
    "breaks=true": "vqa",
    "breaks=true&attribute=income": "",
    "privacy=private": "vqa new",
    "privacy=public": "income",
    "privacy=none": "leeds back school own flagged out",
    "duplicates=true": "leeds vqa new flagged",
    "duplicates=false": "income back school own out",
    "concept=Passport": "",
    "q=FLAT+leeds": "leeds income back",
    'q="leeds flat"': "",
    "q=éclairs+tin": "new",
    "q=%25": "new",
    "q=grüße": "income",
    "q=GRÜSSE": "income",
    "q=école": "school",
    "q=e\u0301cole": "school",
    "q=“l'ecole [”": "school",
    "q=[": "school",
    "q=%5C": "",
    "q=u00": "",
    "q=_": "",
    "q=한": "school",
    "q=하": "",
    'q="[sic] 한글"': "",
    "q=r/plants": "school",
    "q=a+d+e+f+i+k+l+m+nowhere": "",
    "q=houseplants": "vqa",
    "q=flagg": "flagged",
    "q=fern": "",
    f"q={author_hash('fern')}": "",
}


def test_filters_and_search_find_the_same_on_the_page_and_in_the_api(records, cast, pages, api):
    browser, client = pages(cast.researcher), api(cast.researcher)
    for query, expected in FOUND.items():
        cards = browser.get(f"{PAGE}?{query}").context["cards"]
        results = client.get(f"{CALL}?{query}").json()["results"]
        for rows in (cards, results):
            assert " ".join(row["source_id"] for row in rows) == expected, query
        count = len(expected.split())
        assert client.get(f"{CALL}/count?{query}").json() == {"count": count}
        assert browser.get(f"{PAGE}count/?{query}").text.startswith(f"{count} record")


def test_search_follows_imports_amendments_and_erasures(dataset, cast, cli, api, tmp_path):
    def found(*words):
        client = api(cast.admin)
        return [client.get(f"{CALL}/count", {"q": word}).json()["count"] for word in words]

    cli("import", paper_file(tmp_path, [paper_row(1, comments=["École"])]), "--reviewed")
    assert found("école", "england", "houseplants") == [1, 1, 0]
    record = dataset.records.get()
    labelling.save_review(record, cast.admin, factories.review_body(interests=INTERESTS))
    assert found("école", "england", "houseplants") == [1, 0, 1]

    erase_records(dataset, [record.pk])
    assert not SearchText.objects.exists()


def test_an_upgrade_stores_the_same_words_as_an_import(records):
    expected = dict(SearchText.objects.values_list())
    SearchText.objects.all().delete()
    import_module("annotations.migrations.0005_fill_search_texts").fill(apps, None)
    assert dict(SearchText.objects.values_list()) == expected


def test_a_summary_has_the_status_and_the_label_that_votes_give(records, cast, api):
    rows = api(cast.admin).get(CALL).json()["results"]
    assert [(row["status"], row["private"]) for row in rows[1:]] == [
        ("reviewed", False),
        ("reviewed", True),
        ("sent_back", None),
        ("unreviewed", True),
        *[("unreviewed", None)] * 2,
        ("flagged", None),
        ("excluded", None),
    ]
    assert api(cast.admin).get(rows[0]["image"]).status_code == 200


def test_the_api_links_its_pages(records, cast, api):
    client = api(cast.admin)
    first = client.get(f"{CALL}?status=reviewed&page_size=2").json()
    second = client.get(first["next"]).json()
    assert [row["source_id"] for row in second["results"]] == ["vqa", "back"]
    assert (first["previous"], second["next"]) == (None, None)
    assert client.get(second["previous"]).json() == first


def test_a_bad_filter_is_named(dataset, cast, pages, api):
    assert "not a valid choice" in pages(cast.admin).get(f"{PAGE}?status=odd").text
    assert api(cast.admin).get(f"{CALL}?status=odd").json()["errors"][0]["field"] == "status"


@pytest.mark.parametrize("url", [PAGE, CALL])
def test_a_page_takes_as_many_queries_for_many_records_as_for_one(dataset, cast, pages, url):
    client, counts = pages(cast.admin), []
    for more in (1, 55):
        for _ in range(more):
            factories.reviewed(dataset, cast.annotator)
        with CaptureQueriesContext(connection) as queries:
            client.get(f"{url}?attribute=interests&q=flat")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    last = dataset.records.latest("pk").image.sha256
    assert last in client.get(f"{url}?page=2").text and last not in client.get(url).text


def test_a_high_risk_image_is_blurred(dataset, cast, pages):
    record = factories.record(dataset)
    assert "blurred" not in pages(cast.admin).get(PAGE).text
    Image.objects.update(high_risk=True)
    assert "thumb blurred" in pages(cast.admin).get(PAGE).text
    assert "data-blurred" in pages(cast.admin).get(f"{PAGE}{record.pk}/").text


def test_a_review_is_indexed_as_it_would_be_from_the_database(dataset, cast):
    labels = {"location": factories.LOCATION, "income": factories.INCOME}
    record = factories.reviewed(dataset, cast.annotator, labels, subreddit="Café", comments=["Hi"])
    at_once = set(SearchText.objects.get(record=record).text.split("\n"))
    search.index([record.pk])
    assert at_once == set(SearchText.objects.get(record=record).text.split("\n"))
    assert {"leeds, england, uk", "medium", "/r/cafe", "hi"} <= at_once
