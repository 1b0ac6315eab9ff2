"""A dataset with one of everything, for tests that visit every route or copy a whole site."""

from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.assignments.assigning import assign
from annotations.cases import threads
from annotations.labelling import save_review, save_vote
from annotations.models import Example, Proposal, ProposalRun, RunItem
from annotations.qualification import marks
from annotations.review import amending, outcomes, queue
from annotations.schemes.changing import set_scheme
from audits.lifecycle import create_audit
from audits.planning import plan_audit
from audits.seats import next_seat
from audits.verdicts import give_verdict
from curation.importing.services import Options as ImportOptions
from curation.importing.uploads import start_upload
from curation.models import Crawl, CrawledSubreddit, Dataset
from exports.releases.options import Options
from exports.releases.services import export_now
from exports.training.tries import TRY_JOB
from modeling.schema.scheme import Scheme
from pairveil.core.jobs.models import Job
from tests import factories
from tests.exports.training.finished import finished_run


def populate(dataset, cast, text="plain words"):
    """Puts `text` in every free field, and returns a value for each part of an address."""
    dataset.description = text
    dataset.save()
    set_scheme(dataset, Scheme(dataset.scheme.as_dict() | {"guidelines": text}), cast.admin)
    records = [_record(dataset, text, number) for number in range(8)]
    for number, record in enumerate(records[:6]):
        label = factories.INTERESTS | {"value": text, "note": text}
        body = factories.review_body(interests=label)
        body["utility"] = {"question": f"What color is {text}?", "answers": [text], "confirm": text}
        save_review(record, cast.annotator, body)
        save_vote(record, cast.annotator, private=number % 2 == 0)
    for record in records[:6]:
        threads.write(record, cast.annotator, "annotator", text)
        threads.write(record, cast.admin, "admin", text, settles=True)
    for record in (*records[:4], records[5]):
        labels = dict(record.labels.values_list("attribute", "data"))
        Example.objects.create(record=record, labels=labels, explanation=text, added_in=2)
    marks.mark(records[4], text, cast.admin)
    assign(dataset, cast.auditors[2], {"filter": urlencode({"q": text})}, cast.admin)
    dataset.sources.update(licence=text, basis=text)
    flagged = queue.next_offer(dataset, cast.annotator).claim
    outcomes.flag(dataset, cast.annotator, flagged.pk, text)

    upload = start_upload(
        dataset, [SimpleUploadedFile("a.jsonl", text.encode())], ImportOptions(), cast.admin
    )
    run = finished_run(export_now(dataset, "first", Options(), cast.admin), user=cast.admin)
    return {
        "dataset": dataset.name,
        "name": "first",
        "number": dataset.scheme_version,
        "record_id": records[0].pk,
        "sha256": records[0].image.sha256,
        "source_id": records[0].source_id,
        "user_id": cast.annotator.pk,
        "flag": flagged.record.flags.get().pk,
        "task": queue.next_offer(dataset, cast.admin).claim.pk,
        "upload_id": upload.pk,
        "job_id": _failed_try(run, cast.admin, text).pk,
        "crawl_id": _crawl(dataset, text).pk,
        "run_id": _proposal_run(records[-1], run.pk, text).pk,
        "agent": "privacy",
        "file": "model.json",
        "disagreement": dispute(_record(dataset, text, 8), cast.auditors[:2], text),
        **_audit(dataset, cast, text),
    }


def _record(dataset, text, number):
    words = dict.fromkeys(("caption", "body", "question", "provenance", "permalink"), text)
    record = factories.record(
        dataset, external_id=f"{text} {number}", comments=[text], subreddit=text, **words
    )
    labels = factories.review_body(interests=factories.INTERESTS | {"value": text})["labels"]
    Proposal.objects.create(
        record=record, agent="privacy", model=text, raw_reply=text, content=labels
    )
    return record


def dispute(record, people, text="plain words"):
    """Two independent reviews that differ, in a dataset that otherwise asks for one."""
    dataset = Dataset.objects.get(pk=record.dataset_id)
    dataset.reviews_per_record = 2
    for person, value in zip(people, (text, "Knitting"), strict=True):
        claim = amending.open_record(dataset, person, "annotator", record.pk).claim
        label = factories.INTERESTS | {"value": value, "note": text}
        outcomes.submit(dataset, person, claim.pk, factories.review_body(interests=label))
    return claim.task_id


def _audit(dataset, cast, text):
    audit = create_audit("first", plan_audit(dataset, {"interests": 3}, seed=0))
    for auditor, verdict in zip(cast.auditors, ("correct", "correct", "incorrect"), strict=True):
        split = next_seat(audit, auditor)
        give_verdict(split, auditor, verdict, text)
    return {"item_id": split.item_id, "seat_id": next_seat(audit, cast.admin).pk}


def _crawl(dataset, text):
    crawl = Crawl.objects.create(
        dataset=dataset, job=_failed_job(dataset, text), per_subreddit=5, sort="top", window="all"
    )
    CrawledSubreddit.objects.create(crawl=crawl, name=text, problem=text)
    return crawl


def _proposal_run(record, pk, text):
    """It takes the training run's id, as both are called `run_id` in addresses."""
    run = ProposalRun.objects.create(
        pk=pk,
        dataset=record.dataset,
        job=_failed_job(record.dataset, text),
        concurrency=1,
        host="127.0.0.1",
        model=text,
        prompts={"privacy": text, "utility": text},
        total=1,
    )
    RunItem.objects.create(run=run, record=record, state="failed", failure=text)
    return run


def _failed_try(run, user, text):
    args = {"run": run.pk, "method": "tgap", "files": "tries/gone-"}
    return _failed_job(run.release.dataset, text, TRY_JOB, "gpu", args=args, created_by=user)


def _failed_job(dataset, text, kind="propose", queue="llm", **more):
    return Job.objects.create(
        kind=kind,
        queue=queue,
        dataset_id=dataset.pk,
        title=text,
        state="failed",
        error=text,
        **more,
    )
