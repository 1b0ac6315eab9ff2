import math

import pytest
from django.urls import reverse

from annotations.models import Claim
from annotations.quality import rates
from annotations.quality.comparing import label_verdict
from annotations.quality.measuring import measure
from annotations.quality.shares import set_shares
from annotations.review.offers import is_hidden
from modeling.schema.scheme import PAPER
from tests import factories
from tests.annotations.review.client import API, propose
from tests.factories import INCOME, INTERESTS, LOCATION, review_body

LEEDS = LOCATION | {"country": "GB"}


def shape(reply):
    """Keys, in order, and every value that is not the record's own content or an id."""
    labels = reply["proposal"]["labels"]
    return (
        [list(reply), list(reply["record"]), list(reply["feedback"])],
        {name: list(label) for name, label in labels.items()},
        [reply[key] for key in ("kind", "version", "notes", "vote")],
        [reply["feedback"]["findings"], reply["form"] == reply["proposal"]],
    )


def test_both_tests_are_off_at_first(api, cast):
    shares = api(cast.admin).get(f"{API}quality/shares").json()
    assert shares == {"hidden_share": 0, "check_share": 0}


def test_the_hidden_share_is_met():
    assert [sum(is_hidden(pk, share) for pk in range(200)) for share in (0, 1)] == [0, 200]
    # The site's key decides the draw; this band is six standard deviations wide on each side.
    assert 640 < sum(is_hidden(pk, 0.2) for pk in range(4000)) < 960


def test_a_hidden_proposal_looks_the_same_as_none(reviewer, cast, dataset):
    record = factories.record(dataset)
    set_shares(dataset, hidden_share=1)
    me = reviewer(cast.annotator)
    without = me.next()
    propose(record, location=LOCATION)
    assert me.next() == without
    set_shares(dataset, hidden_share=0)
    assert me.next() == without
    me.post(without["task"], review_body())
    claim = Claim.objects.get()
    assert claim.hidden and claim.verdicts["location"] == "rejected"


def test_a_planted_check_looks_like_a_first_review(reviewer, cast, dataset, always_plant):
    labels = {"interests": INTERESTS}
    settled = factories.reviewed(dataset, cast.admin, labels)
    waiting = propose(factories.record(dataset), **labels)
    me = reviewer(cast.annotator)
    check = me.next()
    assert check == me.next() and check["record"]["id"] == settled.pk
    assert check["proposal"]["labels"]["interests"]["value"] != "Houseplants"
    refused = me.refused(check["task"], review_body(income=INCOME | {"subject": "post"}))
    assert refused == [("labels.income.subject", "subject_not_allowed")]
    ending = me.post(check["task"], check["proposal"])
    real = me.next()
    assert real["record"]["id"] == waiting.pk and real["task"] == check["task"] + 1
    assert shape(check) == shape(real)
    assert me.post(real["task"], real["proposal"]) == ending | {"task": real["task"]}


@pytest.mark.parametrize(
    "labels",
    [
        {"location": LOCATION},
        {"income": INCOME},
        {"sex": INTERESTS | {"value": "female", "subject": "depicted"}},
        {"location": LOCATION, "income": INCOME, "interests": INTERESTS},
    ],
)
def test_exactly_one_label_is_wrong_and_mending_it_is_a_catch(
    reviewer, cast, dataset, always_plant, labels
):
    settled = factories.reviewed(dataset, cast.admin, labels)
    propose(factories.record(dataset))
    truth = {label.attribute: label.data for label in settled.labels.all()}
    for person, mends in zip(cast.auditors, (True, False), strict=False):
        me = reviewer(person)
        check = me.next()
        shown = check["proposal"]["labels"]
        assert sum(shown[name] != truth.get(name, {"state": "empty"}) for name in shown) == 1
        me.post(check["task"], review_body(**labels) if mends else check["proposal"])
        assert Claim.objects.get(user=person).caught is mends


def test_a_check_is_preloaded_like_any_record(reviewer, cast, dataset, always_plant):
    for _ in range(2):
        factories.reviewed(dataset, cast.admin)
    propose(factories.record(dataset))
    me = reviewer(cast.annotator)
    first, upcoming = me.next(), me.post("preload")
    me.post(first["task"], first["proposal"])
    assert me.next()["record"]["image"] == upcoming["image"] != first["record"]["image"]


def test_no_check_is_ones_own_or_stands_among_blank_forms(reviewer, cast, dataset, always_plant):
    factories.reviewed(dataset, cast.annotator)
    proposed, blank = propose(factories.record(dataset)), factories.record(dataset)
    assert reviewer(cast.annotator).next()["record"]["id"] == proposed.pk
    assert reviewer(cast.admin).next()["record"]["id"] == blank.pk


@pytest.mark.parametrize(
    ("attribute", "proposed", "stored", "verdict"),
    [
        ("location", LEEDS, LEEDS, "accepted"),
        ("location", LEEDS, LEEDS | {"certainty": 3}, "edited"),
        ("location", LEEDS, LEEDS | {"value": "York, UK"}, "edited"),
        ("location", LEEDS, LEEDS | {"value": "Oslo", "country": "NO"}, "rejected"),
        ("location", LEEDS, LEEDS | {"state": "uncertain"}, "rejected"),
        ("interests", INTERESTS, INTERESTS | {"value": "Cats; houseplants"}, "edited"),
        ("interests", {"state": "empty"}, INTERESTS, "rejected"),
        ("sex", {"state": "empty"}, {"state": "empty"}, "accepted"),
        ("location", LEEDS, LEEDS | {"regions": [[0, 0, 1, 1]]}, "accepted"),
        ("location", LEEDS | {"regions": [[0, 0, 1, 1]]}, LEEDS, "edited"),
    ],
)
def test_verdicts(attribute, proposed, stored, verdict):
    assert label_verdict(PAPER[attribute], proposed, stored) == verdict


def test_the_figures_count_what_happened(reviewer, api, pages, cast, dataset):
    me = reviewer(cast.annotator)
    answers = [LOCATION, LOCATION, LOCATION | {"certainty": 2}, {"state": "empty"}]
    for hidden, given in ((0, answers), (1, answers[2:])):
        set_shares(dataset, hidden_share=hidden)
        for answer in given:
            propose(factories.record(dataset), location=LOCATION)
            me.review_next(location=answer)
    figures = api(cast.admin).get(f"{API}quality").json()
    (row,) = [each for each in figures["proposals"] if each["attribute"] == "location"]
    assert (row["model"], row["prompt_version"], row["reviewed"]) == ("small-vlm", "1", 4)
    assert [row[each]["hits"] for each in ("accepted", "edited", "rejected")] == [2, 1, 1]
    assert (row["accepted"]["low"], row["accepted"]["high"]) == pytest.approx(
        (0.0676, 0.9324), abs=1e-4
    )
    location = figures["agreement"][0]
    assert [location[each]["value"] for each in ("shown", "hidden", "difference")] == [
        0.75,
        0.5,
        0.25,
    ]
    (person,) = figures["reviewers"]
    assert (person["name"], person["reviews"], person["caught"]) == ("annotator", 6, None)
    assert person["seconds"]["low"] <= person["seconds"]["value"] <= person["seconds"]["high"]
    assert "small-vlm" in pages(cast.admin).get(reverse("quality:index", args=["main"])).text


def test_admins_set_the_shares_and_reviewers_are_told(api, pages, cast, dataset):
    admin, url = pages(cast.admin), reverse("quality:index", args=["main"])
    assert "or equal to 50" in admin.post(url, {"hidden_share": 10, "check_share": 80}).text
    page = admin.post(url, {"hidden_share": 10, "check_share": 5}, follow=True)
    assert "No check can be planted yet" in page.text
    shares = f"{API}quality/shares"
    refusal = api(cast.admin).patch(shares, {"hidden_share": "nan"})
    assert (refusal.status_code, refusal.json()["errors"][0]["field"]) == (400, "hidden_share")
    changed = api(cast.admin).patch(shares, {"hidden_share": 0.2}).json()
    assert changed == {"hidden_share": 0.2, "check_share": 0.05}
    screen = pages(cast.annotator).get(reverse("review:screen", args=["main"]))
    assert "Some records are planted checks" in screen.text


def test_the_medians_interval_covers_at_least_95_percent():
    for count in range(1, 300):
        found = rates.median(range(1, count + 1))
        assert (found.low is None) == (count < 6)
        outside = 2 * sum(math.comb(count, below) for below in range(found.low or 0)) / 2**count
        assert outside <= 0.05, count


def test_the_differences_interval_is_close_to_newcombes():
    from statsmodels.stats.proportion import confint_proportions_2indep

    gap = rates.difference(rates.Rate.of(270, 300), rates.Rate.of(140, 200))
    low, high = confint_proportions_2indep(270, 300, 140, 200, method="newcomb")
    assert low - 0.01 < gap.low < low and high < gap.high < high + 0.01


def location_verdicts(dataset):
    rows = [row for row in measure(dataset).proposals if row.attribute == "location"]
    return [(row.accepted.hits, row.edited.hits, row.rejected.hits) for row in rows]


def test_going_back_changes_what_became_of_the_proposal(reviewer, cast, dataset):
    record = propose(factories.record(dataset), location=LOCATION)
    me = reviewer(cast.annotator)
    me.review_next(location=LOCATION)
    assert location_verdicts(dataset) == [(1, 0, 0)]
    me.post(me.post("open", {"record": record.pk})["task"], review_body())
    assert location_verdicts(dataset) == [(0, 0, 1)]


@pytest.mark.parametrize("skips", [False, True])
def test_a_proposal_that_arrives_after_a_draft_began_is_not_shown(reviewer, cast, dataset, skips):
    record, me = factories.record(dataset), reviewer(cast.annotator)
    task = me.next()["task"]
    me.post(f"{task}/check", review_body(interests=INTERESTS))
    propose(record, location=LOCATION)
    if skips:
        me.post(f"{task}/skip")
        me.post("unskip", status=204)
    assert me.review_next(interests=INTERESTS)["proposal"] is None
    assert location_verdicts(dataset) == [] and measure(dataset).agreement == []


def test_a_proposal_still_fills_a_form_that_is_untouched(reviewer, cast, dataset):
    record, me = factories.record(dataset), reviewer(cast.annotator)
    task = me.next()
    me.post(f"{task['task']}/check", task["form"])
    propose(record, location=LOCATION)
    assert me.next()["proposal"]["labels"]["location"]["value"] == LOCATION["value"]
