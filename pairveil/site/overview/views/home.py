"""A dataset's front page: how far its records have come, and what to do next."""

from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from annotations.assignments import workload
from annotations.assignments.forecast import forecast
from annotations.independent import disagreements
from annotations.qualification import standing
from annotations.review import flags, queue
from audits.progress import audited_records, waiting_for
from curation.access import ADMINS, LABELLERS, MEMBERS, RESEARCHERS, PageRequest, dataset_page
from curation.erasure.services import notice
from exports.models import Release
from pairveil.core.jobs.models import Job
from pairveil.site.navigation import url_for
from pairveil.site.overview.counts import progress
from pairveil.site.overview.lookups import jobs_of


class Stage(NamedTuple):
    name: str
    records: int
    remark: str
    url: str


class Step(NamedTuple):
    title: str
    detail: str
    button: str
    url: str


@dataset_page(MEMBERS)
def home(request: PageRequest) -> HttpResponse:
    overview = _Overview(request)
    steps = [*overview.reports_of_minors(), *overview.waiting_work(), *overview.next_stages()]
    context = {
        "records": overview.counts["records"],
        "owed_erasure": notice(request.dataset),
        "forecast": forecast(request.dataset),
        "terms": queue.terms_for(request.dataset, request.user)
        if request.role in LABELLERS
        else "",
        "newcomer": overview.newcomer,
        "stages": overview.stages(),
        "steps": [step for step in steps if step.url],
    }
    if request.role in RESEARCHERS:
        context["jobs"] = jobs_of(request.dataset).filter(state__in=Job.ACTIVE)[:5]
    return render(request, "overview/home.html", context)


class _Overview:
    """The stages and next steps, as far as the person's role may open them."""

    def __init__(self, request: PageRequest) -> None:
        self.dataset, self.user, self.role = request.dataset, request.user, request.role
        self.counts = progress(self.dataset)
        self.newcomer = standing.newcomer(self.dataset, self.user)
        self.audits = self.dataset.audits.count()
        ready = Release.objects.ready().filter(dataset=self.dataset)
        self.release = ready.order_by("pk").last()

    def stages(self) -> list[Stage]:
        counts, release = self.counts, self.release
        left = counts["records"] - counts["reviewed"]
        returned = self.dataset.records.filter(review__excluded_for="").exclude(
            review__unassessed=[]
        )
        to_go = f"{left:,} to go"
        if self.dataset.scheme_version > 1 and (again := returned.count()):
            to_go += f", {again:,} to look at again"
        audited = audited_records(self.dataset)
        released = release.counts["records"] if release else 0
        stages = [
            ("Imported", counts["records"], _count(counts["images"], "image"), "browse:records"),
            ("Proposed", counts["proposed"], "with suggested labels", "proposals:index"),
            ("Reviewed", counts["reviewed"], to_go, "review:screen"),
            ("Audited", audited, f"in {_count(self.audits, 'audit')}", "audits:index"),
            ("Released", released, f"in {release}" if release else "none yet", "releases:index"),
        ]
        return [Stage(name, records, remark, self._url(to)) for name, records, remark, to in stages]

    def waiting_work(self) -> Iterator[Step]:
        """What waits for this very person."""
        if self.newcomer:
            if left := len(self.newcomer.left):
                title = f"Practise on {_count(left, 'record')}"
                detail = "Each is explained once you have answered. Live records come after a pass."
                yield Step(title, detail, "Practise", self._url("review:screen"))
        elif self.role in LABELLERS and (waiting := queue.waiting_for(self.dataset, self.user)):
            yield Step(
                f"Review {_count(waiting, 'record')}",
                "Check each one's question and attributes. Nothing is a label until you have.",
                "Review",
                self._url("review:screen"),
            )
        for audit, to_judge, to_decide in waiting_for(self.dataset, self.user, self.role):
            if to_judge:
                title = f"Judge {_count(to_judge, 'label')} in {audit.name}"
                detail = "Three people judge each label, and none sees the others' verdicts."
                yield Step(title, detail, "Judge", self._url("audits:judge", audit.name))
            if to_decide:
                title = f"Decide {_count(to_decide, 'item')} in {audit.name}"
                detail = "The three auditors did not agree."
                yield Step(title, detail, "Decide", self._url("audits:decide", audit.name))
        if self.role in ADMINS:
            yield from self._for_admins()

    def reports_of_minors(self) -> Iterator[Step]:
        if self.role in ADMINS and (minors := self._flagged_records(minor=True)):
            title = f"Look at {_count(minors, 'record')} reported as about a minor"
            detail = "Keep each one out, erase it, or restore it if the report is mistaken."
            yield Step(title, detail, "Open", self._url("review:flags"))

    def _for_admins(self) -> Iterator[Step]:
        if flagged := self._flagged_records(minor=False):
            title = f"Look at {_count(flagged, 'flagged record')}"
            yield Step(title, "Someone asked for an admin.", "Open", self._url("review:flags"))
        if disputed := disagreements.waiting(self.dataset).count():
            title, detail = f"Settle {_count(disputed, 'disagreement')}", "Their reviews differ."
            yield Step(title, detail, "Settle", self._url("independent:disagreements"))
        if held_up := standing.held_up(self.dataset):
            yield Step(
                f"Decide on {_count(len(held_up), 'newcomer')}",
                "They did not pass the practice, or its records are paused.",
                "Open",
                self._url("qualification:index"),
            )
        if unassigned := workload.unassigned(self.dataset):
            title = f"Assign {_count(unassigned, 'record')}"
            detail = "The annotators' queues and quotas leave at least so many to nobody."
            yield Step(title, detail, "Assign", self._url("assignments:index"))
        if stuck := queue.left_to_nobody(self.dataset).count():
            yield Step(
                f"Find a second reviewer for {_count(stuck, 'record')}",
                "Everyone here has had their turn. It needs more independent reviews, or someone "
                "else's word on a label that was kept after an audit rejected it.",
                "Add people",
                self._url("people:index"),
            )

    def _flagged_records(self, minor: bool) -> int:
        waiting = flags.flagged(self.dataset).filter(minor=minor)
        return waiting.order_by().values("record").distinct().count()

    def next_stages(self) -> Iterator[Step]:
        """What would move the dataset on."""
        kept = self.counts["reviewed"] - self.counts["excluded"]
        if not self.counts["records"]:
            detail = "VQA files, a folder of images or Reddit posts."
            yield Step("Import records", detail, "Import", self._url("imports:index"))
        if self.dataset.records.filter(review=None, proposals=None).exists():
            title, detail = "Have an LLM propose labels", "Optional: review works without."
            yield Step(title, detail, "Propose", self._url("proposals:index"))
        if self.dataset.memberships.count() == 1:
            detail = "An audit needs three people besides the reviewer."
            yield Step("Add your team", detail, "Add people", self._url("people:index"))
        if kept and not self.audits:
            detail = "Measure the error rate on a sample of the labels."
            yield Step("Plan an audit", detail, "Plan", self._url("audits:new"))
        if release := self.release:
            detail = "Download it, or train TGAP or PrivLEX on it."
            url = self._url("releases:detail", release.name)
            yield Step(f"Use release {release.name}", detail, "Open", url)
        elif kept:
            detail = "A frozen folder with grouped splits, to train on."
            yield Step("Export a release", detail, "Export", self._url("releases:index"))

    def _url(self, page: str, *args: str) -> str:
        return url_for(self.role, page, self.dataset.name, *args)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
