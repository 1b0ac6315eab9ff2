import pytest

from annotations.labelling import save_review
from annotations.models import Label, Review
from pairveil.core.accounts.models import AccessEvent
from tests import factories
from tests.audits import auditing
from tests.factories import INCOME, INTERESTS


@pytest.fixture
def read(api, cast):
    script = api(cast.researcher)

    def rows(name, **query):
        found, after = [], 0
        while after is not None:
            asked = {"after": after, "limit": 2} | query
            page = script.get(f"/api/v1/datasets/main/frames/{name}", asked).json()
            found += (dict(zip(page["columns"], row, strict=True)) for row in page["rows"])
            after = page["next"]
        return found

    return rows


def test_labels_are_those_that_count_and_each_page_is_logged(read, dataset, cast):
    both = {"income": INCOME, "interests": INTERESTS}
    kept, blank, excluded, retired = (
        factories.reviewed(dataset, cast.annotator, labels) for labels in (both, {}, None, None)
    )
    factories.reviewed(cast.outsider.memberships.get().dataset, cast.outsider)
    factories.record(dataset)
    Review.objects.filter(record=excluded).update(excluded_for="minor")
    Review.objects.filter(record=blank).update(unassessed=["sex"])
    Label.objects.filter(record=retired).update(attribute="pets", retired=True)

    income, interests = read("labels")
    assert (income["source_id"], income["details"]["amount"]) == (kept.external_id, 45000)
    assert (interests["value"], interests["reviewer"]) == ("Houseplants", "annotator")
    assert AccessEvent.objects.filter(action="downloaded labels", user=cast.researcher).count() == 2
    assert len(read("labels", empty=True)) == 4 + 3 + 4
    counts = {"records": 5, "proposed": 0, "reviewed": 4, "excluded": 1, "waiting": 1}
    counts |= {"flagged": 0, "disputed": 0}
    assert read("progress") == [{"source": "Reddit", **counts}]


def test_history_has_each_fields_old_and_new(read, dataset, cast):
    record = factories.reviewed(dataset, cast.annotator)
    body = factories.review_body(interests=INTERESTS | {"value": "Chess"})
    save_review(record, cast.admin, body)
    last = read("history", limit=1)[-1]
    assert (last["user"], last["action"], last["field"]) == ("admin", "amended", "interests")
    assert (last["old"]["value"], last["new"]["value"]) == ("Houseplants", "Chess")


def test_verdicts_stay_blind_until_all_three_are_in_and_an_erasure_blanks_them(
    read, dataset, cast, cli
):
    audit = auditing.audit_of(dataset, cast.annotator)
    auditing.judge(audit, cast.auditors[:2], auditing.WRONG, "MARKER")
    assert read("verdicts") == [] and "MARKER" not in str(read("history"))
    item = auditing.judge(audit, cast.auditors[2:], auditing.AGREED)
    rows = read("verdicts", audit="first")
    assert sorted(each["verdict"] for each in rows) == ["correct", "incorrect", "incorrect"]
    assert {each["source_id"] for each in rows} == {item.record.external_id}
    cli("erase", item.record.external_id, "--yes")
    assert "MARKER" not in str(read("verdicts"))
