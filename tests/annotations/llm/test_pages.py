"""The Proposals pages and their API."""

import pytest
from django.db import connection
from django.urls import reverse

from annotations.llm import prompting, runs
from annotations.models import ProposalRun
from modeling.schema.scheme import PAPER
from pairveil.core.jobs import runner
from tests import factories
from tests.fakes.llm import Drip, error, says, valid_answer
from tests.site import wait_until

API = "/api/v1/datasets/main/proposals"


def url(name, *args):
    return reverse(f"proposals:{name}", args=["main", *args])


def test_with_no_endpoint_the_page_says_how_to_set_one(cast, pages, api):
    for page in (pages(cast.admin).get(url("index")), pages(cast.admin).post(url("index"))):
        assert "OPENAI_BASE_URL" in page.text and "blank form" in page.text
    refusal = api(cast.admin).post(f"{API}/runs")
    assert (refusal.status_code, refusal.json()["errors"][0]["code"]) == (400, "no_endpoint")


def test_a_run_is_estimated_started_and_read_on_the_page(dataset, cast, pages, llm):
    factories.record(dataset), factories.record(dataset)
    client = pages(cast.researcher)
    assert "2 records, 2 calls" in client.get(url("index")).text
    assert "1 record, 1 call," in client.get(url("estimate"), {"limit": 1}).text
    assert not ProposalRun.objects.exists()

    run_page = client.post(url("index"), {"concurrency": 1}).url
    assert "0 of 2 records" in client.get(run_page, headers={"HX-Request": "true"}).text
    llm.script = [says(None, refusal="<b>No</b>")]
    factories.run_jobs()
    assert client.get(run_page, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "refused: &lt;b&gt;No" in client.get(run_page).text
    index = client.get(url("index"))
    assert index.context["counts"] == {"all": 2, "proposed": 1, "waiting": 0, "failed": 1}


def test_a_refused_form_keeps_what_was_typed(dataset, cast, pages, llm):
    factories.record(dataset)
    page = pages(cast.admin).post(url("index"), {"budget": "7.5", "limit": "123"})
    assert "needs the model" in page.text and 'value="123"' in page.text
    assert not ProposalRun.objects.exists()


def test_withheld_sources_are_named(dataset, cast, pages, api, llm, monkeypatch):
    monkeypatch.setenv("PAIRVEIL_LLM_REMOTE", "1")
    factories.record(dataset)
    for name in ("index", "estimate"):
        page = pages(cast.researcher).get(url(name)).text
        assert "to another machine" in page and "an admin allows the source" in page
    assert api(cast.admin).get(f"{API}/estimate").json()["withheld"] == {"Reddit": 1}
    refusal = api(cast.admin).post(f"{API}/runs")
    assert refusal.status_code == 409 and "may not go to a remote LLM: Reddit (1)" in refusal.text


def test_only_its_owner_or_an_admin_controls_a_run(dataset, cast, pages, api, llm):
    factories.record(dataset)
    run = runs.start(runs.plan(dataset), cast.admin)
    assert pages(cast.researcher).post(url("pause", run.pk)).status_code == 403
    assert api(cast.researcher).post(f"{API}/runs/{run.pk}/cancel").status_code == 403
    elsewhere = api(cast.outsider).get(f"/api/v1/datasets/other/proposals/runs/{run.pk}")
    assert elsewhere.status_code == 404
    for action, state in {"pause": "paused", "resume": "running", "cancel": "cancelled"}.items():
        page = pages(cast.admin).post(url(action, run.pk), follow=True)
        assert page.context["run"].state == state


@pytest.mark.parametrize(
    ("on_page", "sent", "budget"),
    [(True, {"budget": ""}, None), (True, {}, 2), (False, {"budget": None}, None), (False, {}, 2)],
)
def test_an_emptied_budget_is_removed(dataset, cast, pages, api, llm, on_page, sent, budget):
    factories.record(dataset)
    client = api(cast.admin)
    id = client.post(f"{API}/runs", {"input_price": 1, "output_price": 5, "budget": 2}).json()["id"]
    client.post(f"{API}/runs/{id}/pause")
    if on_page:
        pages(cast.admin).post(url("resume", id), sent)
    else:
        client.post(f"{API}/runs/{id}/resume", sent)
    run = client.get(f"{API}/runs/{id}").json()
    assert (run["state"], run["budget"]) == ("running", budget)


def test_a_run_through_the_api(dataset, cast, api, llm):
    refused, _ = factories.record(dataset), factories.record(dataset)
    client, llm.script = api(cast.researcher), [says("")]
    options = {"concurrency": 1, "input_price": 1, "output_price": 5, "budget": 0.001}
    started = client.post(f"{API}/runs", options)
    run = f"{API}/runs/{started.json()['id']}"
    assert (started.status_code, started.json()["total"]) == (201, 2)
    refusal = client.post(f"{run}/resume")
    assert refusal.status_code == 409 and "is running" in refusal.text
    assert client.post(f"{run}/pause").json()["state"] == "paused"
    assert client.post(f"{run}/resume", {"budget": 2}).json()["budget"] == 2
    factories.run_jobs()

    (listed,) = client.get(f"{API}/runs").json()["results"]
    assert (listed["state"], listed["proposed"], listed["cost"]) == ("done", 1, 0.003)
    refusal = client.post(f"{run}/cancel")
    assert refusal.status_code == 409 and "is done" in refusal.text
    for address in (f"{run}/failures", f"{API}?failed=true"):
        (failure,) = client.get(address).json()["results"]
        assert failure["source_id"] == refused.external_id
    assert api(cast.outsider).get("/api/v1/datasets/other/proposals").json()["count"] == 0


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"limit": 10**30}, {"input_price": "nan"}, {"source": "typo"}]
)
def test_bad_options_are_refused(dataset, cast, api, llm, options):
    factories.record(dataset)
    client = api(cast.admin)
    for reply in (client.post(f"{API}/runs", options), client.get(f"{API}/estimate", options)):
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, *options)


def test_an_admin_overrides_and_restores_a_prompt(dataset, cast, pages, api, llm):
    factories.record(dataset)
    earlier = runs.start(runs.plan(dataset), cast.admin)
    page = pages(cast.admin).post(url("prompt", "privacy"), {"text": "Be\r\nbrief"}, follow=True)
    assert "Restore the built-in prompt" in page.text
    assert api(cast.admin).get(f"{API}/prompts/privacy").json()["text"] == "Be\nbrief"
    factories.run_jobs()
    assert earlier.prompts["privacy"]["text"] in llm.requests[0].text

    restored = api(cast.admin).put(f"{API}/prompts/privacy", {"text": ""}).json()
    assert restored["text"] == prompting.built_in("privacy", PAPER)
    assert pages(cast.admin).get(url("prompt", "other")).status_code == 404


@pytest.mark.parametrize("status", [400, 500])
def test_a_failed_call_counts_as_failed_and_the_reviewer_is_told_why(
    dataset, cast, pages, api, llm, cli, status
):
    factories.record(dataset)
    llm.answer = error(status, message="No such image.\0")
    assert cli("propose", status=1)["failed"] == 1
    counts = pages(cast.admin).get(url("index")).context["counts"]
    assert (counts["waiting"], counts["failed"]) == (0, 1)
    offer = api(cast.annotator).post("/api/v1/datasets/main/review/next")
    assert f"({status}). No such image." in offer.text
    llm.answer = valid_answer
    assert cli("propose", "--retry-failed")["proposed"] == 1


def test_a_time_out_shows_while_the_run_goes_on(
    transactional_db, dataset, cast, pages, llm, settings
):
    factories.record(dataset)
    run, client, seen = runs.start(runs.plan(dataset), None), pages(cast.admin), []

    def look(request):
        seen.append(client.get(url("run", run.pk), headers={"HX-Request": "true"}).text)
        connection.close()
        return valid_answer(request)

    llm.script, settings.LLM_TIMEOUT = [Drip(), look], 0.3
    runner.run_job(run.job_id)
    settings.LLM_TIMEOUT = 60
    wait_until(lambda: runner.run_job(run.job_id))
    assert "did not answer within 0.3 s" in seen[0] and "1 more timed out" in seen[0]
    assert ProposalRun.objects.get().reason == ""
