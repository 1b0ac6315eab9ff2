import pytest

from annotations.labelling import exclude, save_review
from annotations.models import Change, Label, Task
from audits.models import Item, Seat
from audits.report import audit_report
from audits.verdicts import decide
from curation.erasure.services import erase_records
from tests import factories
from tests.audits import auditing
from tests.audits.auditing import API, PAGES, code

BAKING = factories.review_body(interests=factories.INTERESTS | {"value": "Baking"})


@pytest.fixture
def audit(dataset, cast):
    return auditing.audit_of(dataset, cast.annotator)


@pytest.fixture
def seat(api, audit, cast):
    """The address of the seat that the first auditor holds."""
    reply = api(cast.auditors[0]).post(f"{API}/first/next").json()
    return f"{API}/first/seats/{reply['seat']}"


def changes(audit):
    return {name: count for name, count in audit_report(audit)["changes"].items() if count}


def test_a_retry_is_one_verdict_and_a_second_tab_is_told(api, cast, seat):
    client = api(cast.auditors[0])
    body = {"verdict": "incorrect", "comment": "Those are plastic."}
    assert [client.post(seat, body).status_code for _ in range(3)] == [200] * 3
    assert code(client.post(seat, {"verdict": "correct"})) == (409, "judged")
    assert Seat.objects.exclude(verdict="").get().verdict == "incorrect"


def test_only_its_author_revises_a_verdict_and_only_while_it_is_hidden(api, audit, cast, seat):
    client, revised = api(cast.auditors[0]), {"verdict": "correct", "revise": True}
    client.post(seat, {"verdict": "incorrect"})
    assert api(cast.admin).post(seat, revised).status_code == 409
    assert client.post(seat, revised).status_code == 200
    assert auditing.judge(audit, cast.auditors[1:], auditing.AGREED).verdict == "correct"
    assert code(client.post(seat, revised | {"verdict": "unsupported"})) == (409, "final")
    assert client.post(seat, revised).status_code == 200


@pytest.mark.parametrize(
    "body",
    [{}, {"verdict": "wrong"}, {"verdict": []}, {"verdict": "correct", "comment": "x" * 2001}],
)
def test_a_bad_verdict_is_refused_with_its_field(api, cast, seat, body):
    reply = api(cast.auditors[0]).post(seat, body)
    assert reply.status_code == 400
    assert reply.json()["errors"][0]["field"] == ("comment" if "comment" in body else "verdict")


def test_seats_and_items_are_found_only_through_their_own_audit(api, dataset, audit, cast, seat):
    auditing.start(dataset, "second")
    client, body = api(cast.auditors[0]), {"verdict": "correct"}
    assert client.post(seat.replace("first", "second"), body).status_code == 404
    assert client.get(f"{API}/second/items/{audit.items.get().pk}").status_code == 404
    assert api(cast.outsider).post(seat.replace("main", "other"), body).status_code == 404


def test_an_admin_decides_a_split_item_once(api, audit, cast):
    url, admin = f"{API}/first/items/{audit.items.get().pk}/decision", api(cast.admin)
    auditing.judge(audit, cast.auditors, ["incorrect", "unsupported"])
    assert code(admin.post(url, {"verdict": "correct"})) == (409, "open")
    item = auditing.judge(audit, cast.auditors[2:], ["incorrect"])
    assert (item.state, item.verdict) == ("split", "")
    assert admin.get(f"{API}/first/items?state=split").json()["results"][0]["id"] == item.pk
    assert api(cast.auditors[0]).post(url, {"verdict": "correct"}).status_code == 403

    assert [admin.post(url, {"verdict": "unsupported"}).status_code for _ in range(2)] == [200] * 2
    assert code(admin.post(url, {"verdict": "correct"})) == (409, "settled")
    settled = admin.get(url.removesuffix("/decision")).json()
    assert (settled["verdict"], settled["decided_by"]) == ("unsupported", "admin")
    assert [each["verdict"] for each in settled["verdicts"]] == [
        "incorrect",
        "unsupported",
        "incorrect",
    ]
    assert Change.objects.filter(action="sent_back").count() == 1


def test_an_error_goes_back_to_review_and_the_figures_stay(api, pages, dataset, audit, cast):
    item = auditing.judge(audit, cast.auditors, auditing.WRONG, "Those are plastic.")
    assert not Label.objects.targets(dataset.pk).exists()
    assert changes(audit) == {"awaiting_correction": 1}
    before = audit_report(audit)["attributes"]

    reviewer = api(cast.annotator)
    task = reviewer.post("/api/v1/datasets/main/review/next")
    assert task.text.count("Those are plastic.") == 1
    reviewer.post(f"/api/v1/datasets/main/review/{task.json()['task']}", BAKING)
    assert Label.objects.targets(dataset.pk).get().value == "Baking"
    assert changes(audit) == {"corrected": 1} and audit_report(audit)["attributes"] == before
    linked = pages(cast.annotator).get(Change.objects.get(action="corrected").link)
    assert linked.context["item"] == item and "Houseplants" in linked.text


def test_an_error_in_an_excluded_record_is_no_target_once_it_is_restored(dataset, audit, cast):
    record = audit.items.get().record
    exclude(record, cast.admin, "minor")
    assert auditing.judge(audit, cast.auditors, auditing.WRONG).sent_back
    assert not Task.objects.filter(state="open").exists() and changes(audit) == {"excluded": 1}
    save_review(record, cast.annotator, factories.review_body(interests=factories.INTERESTS))
    assert not Label.objects.targets(dataset.pk).exists()


@pytest.mark.parametrize("change", ["edited", "emptied"])
def test_a_changed_label_is_judged_as_sampled_and_not_sent_back(api, audit, cast, change):
    record = audit.items.get().record
    save_review(record, cast.annotator, BAKING if change == "edited" else factories.review_body())
    shown = api(cast.auditors[0]).post(f"{API}/first/next").json()
    assert shown["label"]["value"] == "Houseplants"
    assert not auditing.judge(audit, cast.auditors, auditing.WRONG).sent_back
    assert not Task.objects.filter(state="open").exists()
    assert audit_report(audit)["total"]["errors"] == 1
    assert changes(audit) == {"edited": 1}


def test_erasure_empties_items_in_every_state_and_the_report_counts_them(api, pages, dataset, cast):
    marked = {"interests": factories.INTERESTS | {"value": "MARKER", "note": "MARKER"}}
    audit = auditing.audit_of(dataset, cast.annotator, records=4, labels=marked)
    decide(
        auditing.judge(audit, cast.auditors, auditing.SPLIT, "MARKER"),
        cast.admin,
        "incorrect",
        "MARKER",
    )
    split = auditing.judge(audit, cast.auditors, auditing.SPLIT, "MARKER")
    auditing.judge(audit, cast.auditors[:1], ["incorrect"], "MARKER")
    admin = api(cast.admin)
    held = admin.post(f"{API}/first/next").json()["seat"]

    erase_records(dataset, dataset.records.values_list("pk", flat=True))
    assert "MARKER" not in str([list(model.objects.values()) for model in (Item, Seat)])
    report = audit_report(audit)
    assert report["finished"] and changes(audit) == {"erased": 4}
    assert [report["total"][key] for key in ("sampled", "audited", "errors")] == [4, 1, 1]
    assert report["progress"]["withdrawn"] == 3

    body = {"verdict": "correct"}
    assert admin.post(f"{API}/first/next").status_code == 204
    assert admin.post(f"{API}/first/seats/{held}", body).status_code == 404
    assert code(admin.post(f"{API}/first/items/{split.pk}/decision", body)) == (409, "erased")
    client = pages(cast.admin)
    assert "was erased" in client.post(f"{PAGES}/first/judge/step/", body | {"seat": held}).text
    for item in audit.items.all():
        assert "Its record was erased" in client.get(item.get_absolute_url()).text
        assert admin.get(f"{API}/first/items/{item.pk}").json()["record"] is None
    assert "Record erased" in client.get(f"{PAGES}/first/").text


def test_a_confirmed_warning_is_shown_to_the_decider_and_not_to_auditors(api, pages, dataset, cast):
    label = factories.INCOME | {"quote": "my dad makes $45k a year", "confirm": "I am the dad."}
    factories.reviewed(dataset, cast.annotator, {"income": label}, caption=label["quote"])
    audit, admin = auditing.start(dataset), pages(cast.admin)
    page = audit.items.get().get_absolute_url()
    for reply in (
        api(cast.auditors[0]).post(f"{API}/first/next"),
        pages(cast.auditors[0]).post(f"{PAGES}/first/judge/step/"),
        admin.get(page),
    ):
        assert "my dad makes" in reply.text and "I am the dad." not in reply.text
    item = auditing.judge(audit, cast.auditors, auditing.SPLIT)
    assert "I am the dad." in admin.get(page).text
    assert "I am the dad." in api(cast.admin).get(f"{API}/first/items/{item.pk}").text


def test_the_decision_page_moves_on_and_tells_a_second_admin(pages, dataset, cast):
    audit = auditing.audit_of(dataset, cast.annotator, records=2)
    first, second = (auditing.judge(audit, cast.auditors, auditing.SPLIT) for _ in range(2))
    client = pages(cast.admin)

    def choose(item, verdict):
        return client.post(f"{item.get_absolute_url()}decision/", {"verdict": verdict})

    assert client.get(f"{PAGES}/first/decide/").url == first.get_absolute_url()
    assert choose(first, "incorrect").url == second.get_absolute_url()
    assert "already settled as incorrect" in choose(first, "correct").text
    assert choose(second, "correct").url == f"{PAGES}/first/"
    assert list(client.get(f"{PAGES}/first/items/?verdict=error").context["items"]) == [first]
