import io

import pytest
from django.core.management import call_command

from annotations.labelling import exclude
from audits import planning
from audits.models import Audit
from tests import factories
from tests.audits import auditing
from tests.audits.auditing import API, PAGES, code

BOTH = {"location": factories.LOCATION, "income": factories.INCOME}
PLAN = {"name": "first", "method": "paper", "seed": 0}


@pytest.fixture
def labelled(dataset, cast):
    return [factories.reviewed(dataset, cast.annotator, BOTH) for _ in range(4)]


def test_the_command_freezes_a_sample(cli, dataset, labelled):
    made = cli("audit", "create", "first", "--sample", "location=2", "Income=all", "--seed", 5)
    assert (made["items"], made["warnings"]) == (6, [])
    audit = dataset.audits.get()
    assert audit.seats.count() == 18
    assert audit.population == {"location": {"reviewed": 4}, "income": {"numeric": 4}}
    assert cli("audit", "list")["audits"][0]["open"] == 6


def test_the_same_content_gives_the_same_sample_on_another_site(cast):
    def sample(name, numbers):
        dataset = factories.dataset(name)
        records = {
            factories.reviewed(dataset, cast.annotator, external_id=f"post{number}").pk: number
            for number in numbers
        }
        plan = planning.plan_audit(dataset, {"interests": 4}, seed=3)
        return [records[each.record_id] for each in plan.sample]

    assert sample("one", range(9)) == sample("two", reversed(range(9)))


def test_uncertain_labels_are_sampled_and_excluded_records_are_not(dataset, cast, labelled):
    factories.reviewed(dataset, cast.annotator, {"income": {"state": "uncertain"}})
    exclude(labelled[0], cast.annotator, "minor")
    assert auditing.start(dataset).population["income"] == {"numeric": 3, "uncertain": 1}


def test_asking_for_more_than_there_is_takes_all_and_says_so(cli, labelled):
    made = cli("audit", "create", "first", "--paper")
    assert made["items"] == 8
    assert "all 4 there are, not 700" in made["warnings"][0]
    assert "no sex annotations" in made["warnings"][1]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["a"], 2),
        (["a", "--sample", "age=3"], 2),
        (["a", "--sample", "location=-1"], 2),
        (["a", "--sample", "location"], 2),
        (["a", "--target", "0.5"], 2),
        (["a", "--target", "100%"], 2),
        (["a", "--sample", "sex=1", "sex=2"], 1),
        (["a", "--sample", "sex=5"], 1),
        (["a", "--sample", "location=0"], 1),
        (["a", "--paper", "--seed", "9" * 30], 1),
        (["no/slash", "--paper"], 1),
    ],
)
def test_a_bad_request_stores_nothing(cli, labelled, arguments, status):
    cli("audit", "create", *arguments, status=status)
    assert not Audit.objects.exists()


def test_a_name_is_used_once_and_an_unknown_one_gets_the_list(cli, labelled):
    cli("audit", "create", "first", "--paper")
    assert "already" in cli("audit", "create", "first", "--paper", status=1)["error"]
    assert "Its audits are: first." in cli("audit", "report", "frist", status=1)["error"]


def test_a_target_sets_the_sizes(cli, dataset, cast):
    for _ in range(12):
        factories.reviewed(dataset, cast.annotator)
    sized = cli("audit", "create", "a", "--target", "40%", "--tolerate", 1, "--dry-run")
    assert sized["attributes"] == {
        "interests": {"annotations": 12, "sampled": 10, "errors_allowed": 2}
    }
    small = cli("audit", "create", "a", "--target", "40%", "--sample", "interests=2", "--dry-run")
    assert "Sample at least 6." in small["warnings"][0]
    assert not Audit.objects.exists()


def test_too_few_people_is_a_warning_that_says_what_to_do(cli, dataset, capsys):
    writer = factories.person(dataset, "ada", "admin")
    factories.reviewed(dataset, writer)
    factories.person(dataset, "rae", "researcher")

    def warnings(name, *options):
        return cli("audit", "create", name, "--sample", "interests=1", *options)["warnings"]

    assert warnings("alone")[0].endswith("has 1 in all. Add 3 more.")
    assert "Too few people" in capsys.readouterr().err
    for name in ("bo", "cy"):
        factories.person(dataset, name, "annotator")
    assert warnings("three")[0].endswith("Add 1 more, or let people audit their own labels.")
    assert warnings("own", "--own-labels") == []


def test_the_page_shows_the_plan_before_it_starts_the_audit(pages, cast, labelled):
    client = pages(cast.admin)
    assert "8 items" in client.get(f"{PAGES}/_new/").text
    custom = PLAN | {"method": "custom", "size-location": "1", "size-income": "ALL", "target": "50"}
    preview = client.get(f"{PAGES}/_new/", custom).text
    assert "5 items" in preview and "cannot pass" in preview and not Audit.objects.exists()
    assert client.post(f"{PAGES}/_new/", custom).url == f"{PAGES}/first/"
    assert (Audit.objects.get().target, Audit.objects.get().created_by) == (0.5, cast.admin)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"method": "target"}, "Enter the error rate"),
        ({"target": "100"}, "below 100%"),
        ({"method": "custom", "size-sex": "lots"}, "Enter a number"),
        ({"method": "custom"}, "The sample is empty"),
        ({"name": "a b"}, "cannot name an audit"),
    ],
)
def test_the_page_keeps_the_form_and_says_what_is_wrong(pages, cast, labelled, change, says):
    page = pages(cast.admin).post(f"{PAGES}/_new/", PLAN | {"seed": 4711} | change).text
    assert says in page and 'value="4711"' in page and not Audit.objects.exists()


@pytest.mark.parametrize(
    "hidden",
    [
        {"method": "paper", "size-sex": "lots", "tolerate": "-1"},
        {"method": "target", "target": "50", "size-sex": "lots"},
        {"method": "custom", "size-income": "all", "tolerate": "x"},
    ],
)
def test_a_mistake_in_a_hidden_field_blocks_nothing(pages, cast, labelled, hidden):
    assert pages(cast.admin).post(f"{PAGES}/_new/", PLAN | hidden).url == f"{PAGES}/first/"


def test_the_api_plans_and_creates(api, cast, labelled):
    client, body = api(cast.admin), {"name": "first", "sample": {"location": 3, "income": "all"}}
    assert client.post(API, body | {"dry_run": True}).json()["items"] == 7
    assert api(cast.annotator).post(API, body).status_code == 403
    for bad in ({"age": 1}, {"sex": -1}, {"sex": True}, {"sex": "7"}, {}):
        [error] = client.post(API, body | {"sample": bad}).json()["errors"]
        assert error["field"] == ("sample.sex" if "sex" in bad else "sample")
    [error] = client.post(API, {"name": "first"}).json()["errors"]
    assert error["message"] == "Give a sample, a target or both."
    assert client.get(API).json()["count"] == 0
    assert client.post(API, body).status_code == 201
    assert auditing.code(client.post(API, body | {"name": "FIRST"})) == (400, "taken")
    assert client.post(API, {"name": "second", "target": 0.02}).json()["items"] == 8
    assert client.get(f"{API}/first").json()["progress"]["seats"] == 21


def test_an_audit_with_a_verdict_can_be_closed_but_not_deleted(api, cli, dataset, cast, labelled):
    audit, client = auditing.start(dataset), api(cast.admin)
    auditing.judge(audit, cast.auditors, ["correct"])
    held = client.post(f"{API}/first/next").json()["seat"]
    assert api(cast.annotator).delete(f"{API}/first").status_code == 403
    assert api(cast.annotator).patch(f"{API}/first", {"closed": True}).status_code == 403
    assert code(client.delete(f"{API}/first")) == (409, "has_verdicts")
    assert client.patch(f"{API}/first", {"closed": True}).json()["closed"]
    assert client.post(f"{API}/first/next").status_code == 204
    assert code(client.post(f"{API}/first/seats/{held}", {"verdict": "correct"})) == (409, "closed")
    cli("audit", "reopen", "first")
    assert client.post(f"{API}/first/next").json()["seat"] == held

    auditing.start(dataset, "mistake")
    cli("audit", "delete", "mistake")
    assert dataset.audits.get() == audit


def test_the_command_speaks_plainly_without_json(cli, labelled):
    def printed(*arguments):
        call_command("audit", *arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    assert "No audits yet" in printed("list")
    assert "first has 8 items" in printed("create", "first", "--paper")
    assert "This audit is unfinished" in printed("report", "first")
    assert printed("report", "first", "--format", "markdown").startswith("# Audit first")
    assert printed("list").split()[5:] == ["first", "8", "8", "0", "0"]
    assert printed("close", "first") == "first is closed.\n"
