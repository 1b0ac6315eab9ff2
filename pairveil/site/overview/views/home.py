"""A dataset's front page: how far its records have come, and what to do next."""

from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import resolve, reverse

from annotations.review import flags, queue
from audits import progress as audit_progress
from curation.access import ADMINS, LABELLERS, MEMBERS, RESEARCHERS, PageRequest, dataset_page
from curation.erasure.services import notice
from exports.models import Release
from pairveil.core.jobs.models import Job
from pairveil.site.overview import figures
from pairveil.site.overview.views.jobs import jobs_of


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
    desk = _Desk(request)
    context = {
        "records": desk.counts["records"],
        "owed_erasure": notice(request.dataset),
        "stages": desk.stages(),
        "steps": [*desk.reports_of_minors(), *desk.work_in_hand(), *desk.next_stages()],
    }
    if request.role in RESEARCHERS:
        context["jobs"] = jobs_of(request.dataset).filter(state__in=Job.ACTIVE)[:5]
    return render(request, "overview/home.html", context)


class _Desk:
    """The dataset as one person finds it."""

    def __init__(self, request: PageRequest) -> None:
        self.dataset, self.user, self.role = request.dataset, request.user, request.role
        self.counts = figures.progress(self.dataset)
        self.audits = self.dataset.audits.count()
        ready = Release.objects.ready().filter(dataset=self.dataset)
        self.release = ready.order_by("pk").last()

    def stages(self) -> list[Stage]:
        counts, release = self.counts, self.release
        left = counts["records"] - counts["reviewed"]
        audited = audit_progress.audited_records(self.dataset)
        released = release.counts["records"] if release else 0
        stages = [
            ("Imported", counts["records"], _count(counts["images"], "image"), "browse:records"),
            ("Proposed", counts["proposed"], "with suggested labels", "proposals:index"),
            ("Reviewed", counts["reviewed"], f"{left:,} to go", "review:screen"),
            ("Audited", audited, f"in {_count(self.audits, 'audit')}", "audits:index"),
            ("Released", released, f"in {release}" if release else "none yet", "releases:index"),
        ]
        return [Stage(name, records, remark, self._url(to)) for name, records, remark, to in stages]

    def work_in_hand(self) -> Iterator[Step]:
        """What waits for this very person."""
        if self.role in LABELLERS and (waiting := queue.waiting_for(self.dataset, self.user)):
            yield Step(
                f"Review {_count(waiting, 'record')}",
                "Check each one's question and four attributes. Nothing is a label until you have.",
                "Review",
                self._url("review:screen"),
            )
        for audit, to_judge, to_decide in audit_progress.waiting_for(
            self.dataset, self.user, self.role
        ):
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
        if stuck := queue.left_to_nobody(self.dataset).count():
            yield Step(
                f"Find a second reviewer for {_count(stuck, 'record')}",
                "A label that an audit rejected was kept, and only its writers are left here. It "
                "is no target until someone else keeps it too, or it is changed.",
                "Add people",
                self._url("people:index"),
            )

    def _flagged_records(self, minor: bool) -> int:
        waiting = flags.flagged(self.dataset).filter(minor=minor)
        return waiting.order_by().values("record").distinct().count()

    def next_stages(self) -> Iterator[Step]:
        """What would move the dataset on, where the role allows it."""
        counts, release = self.counts, self.release
        kept = counts["reviewed"] - counts["excluded"]
        unproposed = self.dataset.records.filter(review=None, proposals=None)
        offers = {
            "imports:index": not counts["records"]
            and ("Import records", "VQA files, a folder of images or Reddit posts.", "Import"),
            "proposals:index": unproposed.exists()
            and ("Have an LLM propose labels", "Optional: review works without.", "Propose"),
            "people:index": self.dataset.memberships.count() == 1
            and (
                "Add your team",
                "An audit needs three people besides the reviewer.",
                "Add people",
            ),
            "audits:new": kept
            and not self.audits
            and ("Plan an audit", "Measure the error rate on a sample of the labels.", "Plan"),
            "releases:index": kept
            and not release
            and ("Export a release", "A frozen folder with grouped splits, to train on.", "Export"),
        }
        for page, offer in offers.items():
            if offer and (url := self._url(page)):
                yield Step(*offer, url)
        if release and (url := self._url("releases:detail", release.name)):
            detail = "Download it, or train TGAP or PrivLEX on it."
            yield Step(f"Use release {release.name}", detail, "Open", url)

    def _url(self, page: str, *args: str) -> str:
        """Blank where the page is not for this role."""
        url = reverse(page, args=[self.dataset.name, *args])
        return url if self.role in getattr(resolve(url).func, "roles", ()) else ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
