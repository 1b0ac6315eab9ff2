"""Recalled labels stay in the history, count nowhere, and are done again by someone else."""

import io
from datetime import UTC, datetime

import pytest

from annotations import labelling
from annotations.browse.filters import matching
from annotations.models import Change, Claim, Label, Notice, Opinion, Review, Task, Vote
from annotations.quality import planting
from annotations.quality.measuring import measure
from annotations.recall.api import selection
from annotations.recall.reopening import recall
from annotations.review import flags
from audits.planning import plan_audit
from audits.report import audit_report
from curation.models import Dataset
from exports.releases.options import Options
from exports.releases.selection import choose
from tests import factories
from tests.annotations.review.client import API, propose
from tests.annotations.schemes.editing import PET, change
from tests.audits import auditing
from tests.factories import INTERESTS, LOCATION, review_body

CACTI = INTERESTS | {"value": "Cacti"}


def found(dataset, **filters):
    return list(matching(dataset, selection(filters, dataset)))


def recall_of(dataset, user, **options):
    return recall(dataset, {"reviewer": user}, None, **options)


def test_recalled_labels_count_nowhere_and_stay_in_the_history(dataset, cast, cli, api):
    mine = [factories.reviewed(dataset, cast.annotator, {"interests": CACTI}) for _ in range(3)]
    kept = factories.reviewed(dataset, cast.admin)
    labelling.save_vote(mine[0], cast.annotator, True)

    assert cli("recall", "--reviewer", " Annotator ", "--yes")["reopened"] == 3

    assert [each.record for each in Label.objects.targets(dataset.pk)] == [kept]
    assert [each.pk for each in choose(dataset, Options())] == [kept.pk]
    assert [each.record_id for each in plan_audit(dataset, {"interests": "all"}).sample] == [
        kept.pk
    ]
    assert list(planting.plantable(dataset)) == [kept]
    assert found(dataset, status="recalled") == mine
    assert found(dataset, q="cacti") == [] and not Vote.objects.exists()
    last = api(cast.researcher).get(f"{API}records/{mine[0].pk}").json()["history"][0]
    assert (last["action"], last["old"]["interests"]["value"]) == ("recalled", "Cacti")
    assert last["old"]["private"] is True
    assert cli("recall", "--reviewer", "annotator", "--yes")["reopened"] == 0
    assert Notice.objects.get(user=cast.annotator).text.startswith("3 of your reviews")


def test_someone_else_gets_it_first_and_blind(dataset, cast, reviewer):
    factories.record(dataset)
    record = factories.reviewed(dataset, cast.annotator, {"interests": CACTI})
    done = recall_of(dataset, cast.annotator, reason="Too quick.")
    assert done == {"reopened": 1, "for_others": 1}
    me = reviewer(cast.annotator)
    me.review_next()
    assert me.next() is None
    me.post("open", {"record": record.pk}, 409)
    task = reviewer(cast.auditors[0]).review_next(interests=INTERESTS)
    assert "Cacti" not in str(task) and task["notes"][0]["text"] == "Too quick."
    assert Label.objects.targets(dataset.pk).get().value == "Houseplants"
    assert found(dataset, status="recalled") == []


@pytest.mark.parametrize("alone", [True, False])
def test_its_author_redoes_it_if_alone_or_if_allowed(dataset, cast, reviewer, alone):
    propose(factories.record(dataset), interests=INTERESTS)
    me = reviewer(cast.annotator)
    me.review_next(interests=INTERESTS)
    if alone:
        dataset.memberships.exclude(user=cast.annotator).update(role="researcher")
    assert recall_of(dataset, cast.annotator, to_anyone=not alone)["for_others"] == 0
    task = me.review_next()
    me.post(me.post("open", {"record": task["record"]["id"]})["task"], review_body(interests=CACTI))
    [row] = [each for each in measure(dataset).proposals if each.attribute == "interests"]
    assert task["proposal"] and row.reviewed == 1


def test_days_and_versions_are_those_of_the_persons_own_work(dataset, cast, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    early, amended = (factories.reviewed(dataset, cast.annotator) for _ in range(2))
    # The morning of 2 March in Tokyo.
    then = datetime(2026, 3, 1, 23, tzinfo=UTC)
    Review.objects.update(updated_at=then)
    Change.objects.update(at=then)
    labelling.save_review(amended, cast.admin, review_body(interests=INTERESTS, location=LOCATION))
    change(dataset, pet=PET)
    late = factories.reviewed(dataset, cast.annotator, {"pet": {"state": "empty"}})
    me = {"reviewer": "annotator"}
    assert found(dataset, **me) == [early, amended, late]
    assert found(dataset, **me, since="2 March 2026", until="2026-03-02") == [early, amended]
    assert found(dataset, **me, until="2026-03-01") == []
    assert found(dataset, **me, since="2026-03-03") == found(dataset, guidelines=2) == [late]
    assert found(dataset, reviewer="admin", guidelines=1) == [amended]
    dataset.memberships.filter(user=cast.annotator).delete()
    assert len(found(dataset, **me)) == 3


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"reason": "No filter."},
        {"reveiwer": "annotator", "status": "reviewed"},
        {"reviewer": "", "status": "reviewed"},
        {"reviewer": None, "status": "reviewed"},
        {"status": ""},
        {"reviewer": "outsider"},
        {"since": "3/4/2026"},
        {"since": "2026-03-02", "until": "2026-03-01"},
        {"guidelines": 2},
    ],
)
def test_a_doubtful_selection_recalls_nothing(dataset, cast, api, body):
    factories.reviewed(dataset, cast.annotator)
    assert api(cast.admin).post(f"{API}recall", body).status_code == 400
    assert Review.objects.count() == 1


def test_only_the_count_that_was_confirmed_is_recalled(dataset, cast, api, pages, cli, monkeypatch):
    factories.reviewed(dataset, cast.annotator)
    browser, url = pages(cast.admin), "/d/main/records/recall/?reviewer=annotator&q="
    assert "Recall 1 record?" in browser.get(url).text
    factories.reviewed(dataset, cast.annotator)
    assert "now has 2 records, not 1" in browser.post(url, {"expected": 1}).text
    script, body = api(cast.admin), {"reviewer": "annotator", "expected": 1}
    assert script.post(f"{API}recall", body).status_code == 409
    assert script.get(f"{API}recall?reviewer=annotator").json()["records"] == 2
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "Nothing was recalled" in cli("recall", "--reviewer", "annotator", status=1)["error"]
    assert cli("recall", "--reviewer", "annotator", "--dry-run")["records"] == 2
    assert Review.objects.count() == 2
    assert "2 records went back" in browser.post(url, {"expected": 2}, follow=True).text


def test_exclusions_that_protect_people_stay_and_a_flag_still_waits(dataset, cast, cli):
    records = {reason: factories.record(dataset) for reason in Review.Exclusion.values}
    for reason, record in records.items():
        labelling.exclude(record, cast.annotator, reason)
    labelling.exclude(factories.reviewed(dataset, cast.annotator), cast.admin, "corrupt_image")
    assert cli("recall", "--source", "reddit", "--yes")["reopened"] == 0
    flagged = factories.reviewed(dataset, cast.annotator)
    flags.report(flagged, cast.researcher, "Odd")
    done = cli("recall", "--reviewer", "annotator", "--yes")
    assert (done["reopened"], done["exclusions"], done["stay_excluded"]) == (4, 3, 2)
    left = Review.objects.values_list("excluded_for", flat=True)
    assert sorted(left) == ["corrupt_image", "minor", "unsuitable_content"]
    assert flagged.tasks.last().state == Task.State.FLAGGED
    flags.resolve(dataset, cast.admin, flagged.flags.get().pk, "")
    assert flagged.tasks.last().state == Task.State.OPEN


def test_a_form_from_before_cannot_overwrite_the_new_review(dataset, cast, reviewer):
    record, me = factories.reviewed(dataset, cast.annotator), reviewer(cast.annotator)
    old = me.post("open", {"record": record.pk})
    recall_of(dataset, cast.annotator)
    reviewer(cast.admin).review_next(interests=INTERESTS)
    refusal = me.post(old["task"], review_body(interests=CACTI), 409)
    assert "has changed" in refusal["errors"][0]["message"]


def test_a_check_on_a_recalled_record_ends_unscored(dataset, cast, reviewer, always_plant):
    propose(factories.record(dataset), interests=INTERESTS)
    factories.reviewed(dataset, cast.annotator)
    me = reviewer(cast.auditors[0])
    check = me.next()
    assert Claim.objects.get(pk=check["task"]).kind == "check"
    recall_of(dataset, cast.annotator)
    me.post(check["task"], review_body(), 409)
    assert me.review_next()["record"]["id"] == check["record"]["id"]
    assert [each.caught for each in measure(dataset).reviewers] == [None]


def test_a_running_audit_goes_on_and_sends_nothing_back(dataset, cast, pages):
    audit = auditing.audit_of(dataset, cast.annotator)
    recall_of(dataset, cast.annotator)
    assert pages(cast.auditors[0]).post(f"{auditing.PAGES}/first/judge/step/").status_code == 200
    assert not auditing.judge(audit, cast.auditors, auditing.WRONG).sent_back
    assert audit_report(audit)["changes"]["recalled"] == 1


def test_an_import_does_not_bring_recalled_labels_back(dataset, cast, cli, tmp_path):
    factories.reviewed(dataset, cast.annotator)
    cli("export", "v1", "--out", tmp_path / "v1")
    recall_of(dataset, cast.annotator)
    cli("import", tmp_path / "v1/dataset.jsonl", "--reviewed")
    assert not Review.objects.exists()


class TestIndependentReviews:
    @pytest.fixture(autouse=True)
    def record(self, dataset):
        Dataset.objects.update(reviews_per_record=2)
        dataset.refresh_from_db()
        return factories.record(dataset)

    @pytest.mark.parametrize("careless", [0, 1])
    def test_the_other_review_stays(self, dataset, cast, reviewer, careless):
        people = list(map(reviewer, [*cast.auditors, cast.admin]))
        for each in people[:2]:
            each.review_next(interests=INTERESTS)
        assert recall_of(dataset, cast.auditors[careless]) == {"reopened": 1, "for_others": 1}
        assert not Label.objects.exists()
        assert [people[n].next() for n in (0, 1, 3)] == [None] * 3
        people[2].review_next(interests=INTERESTS)
        assert Label.objects.targets(dataset.pk).count() == 1
        assert recall_of(dataset, cast.auditors[careless])["reopened"] == 0

    @pytest.mark.parametrize("disputed", [False, True])
    def test_a_review_that_waits_is_withdrawn(self, dataset, cast, reviewer, disputed):
        first, second, third = map(reviewer, cast.auditors)
        first.review_next(location=LOCATION)
        if disputed:
            second.review_next()
        assert recall_of(dataset, cast.auditors[0])["reopened"] == 1
        for each in [third] if disputed else [second, third]:
            each.review_next()
        assert Review.objects.exists() and not Label.objects.exists()
        assert Opinion.objects.get(user=cast.auditors[0]).state == "withdrawn"

    def test_a_team_of_two_does_both_again(self, dataset, cast, reviewer):
        pair = cast.auditors[:2]
        dataset.memberships.exclude(user__in=pair).update(role="researcher")
        for _ in range(2):
            for each in pair:
                reviewer(each).review_next()
            assert Review.objects.exists()
            assert recall_of(dataset, pair[0]) == {"reopened": 1, "for_others": 0}
