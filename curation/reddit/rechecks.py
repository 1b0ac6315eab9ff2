"""Erase what was deleted on Reddit. Only Reddit's own mark counts: silence and errors do not."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from curation.erasure.services import erase_records
from curation.models import Dataset, Omission, Record
from curation.reddit.posts import Thing, deleted_gallery_keys, withdrawal
from pairveil.core.accounts.models import User
from pairveil.core.jobs.attempt import Report
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.services import enqueue

RECHECK = "reddit.recheck"
IDS_A_REQUEST = 100
# Posts asked about, records erased, posts left out, and ids whose request failed.
COUNTS = ("checked", "erased", "omitted", "failed")
# Takes "t3" or "t1" and some ids. None if the request failed.
Ask = Callable[[str, Sequence[str]], dict[str, Thing] | None]


def recheckable() -> QuerySet[Record]:
    origins = [Record.Origin.CRAWL, Record.Origin.DUMP]
    return Record.objects.filter(origin__in=origins).exclude(post_id="")


def omitted(dataset: Dataset) -> QuerySet[Omission]:
    ours = Omission.objects.filter(record__dataset=dataset)
    return ours.select_related("record__source").order_by("record_id")


def latest(dataset: Dataset) -> Job | None:
    return Job.objects.filter(kind=RECHECK, dataset_id=dataset.pk).order_by("pk").last()


def start_recheck(
    dataset: Dataset, by: User | None = None, *, key: str | None = None, attended: bool = False
) -> Job:
    return enqueue(
        RECHECK,
        {},
        title="Recheck Reddit for deletions",
        dataset_id=dataset.pk,
        user=by,
        link=reverse("reddit:index", args=[dataset.name]),
        key=key,
        attended=attended,
    )


class Recheck:
    def __init__(self, dataset: Dataset, ask: Ask, report: Report) -> None:
        self._dataset, self._ask, self._report = dataset, ask, report
        self._of_post: dict[str, dict[int, str]] = defaultdict(dict)
        self._of_comment: dict[str, set[int]] = defaultdict(set)
        self._withdrawn: set[int] = set()
        self._counts = dict.fromkeys(COUNTS, 0)
        records = recheckable().filter(dataset=dataset).order_by("pk")
        for pk, external_id, post_id, comment_ids in records.values_list(
            "pk", "external_id", "post_id", "comment_ids"
        ).iterator():
            self._of_post[post_id][pk] = external_id
            for comment_id in comment_ids:
                self._of_comment[comment_id].add(pk)

    def run(self) -> dict[str, Any]:
        try:
            for ids, posts in self._answers("t3", list(self._of_post), "Rechecking posts"):
                self._note_posts(ids, posts)
            open_ids = [each for each, pks in self._of_comment.items() if pks - self._withdrawn]
            for _, comments in self._answers("t1", open_ids, "Rechecking comments"):
                # Labels may quote a comment, so its record goes with it.
                for comment_id in filter(lambda each: withdrawal(comments[each]), comments):
                    self._withdrawn |= self._of_comment[comment_id]
        finally:
            # What Reddit did confirm is erased, also if a later request stops the run.
            if self._withdrawn:
                outcome = erase_records(self._dataset, self._withdrawn, cause="deleted on Reddit")
                self._counts["erased"] = outcome.erased
        return self._counts

    def _answers(
        self, kind: str, ids: list[str], stage: str
    ) -> Iterator[tuple[list[str], dict[str, Thing]]]:
        for start in range(0, len(ids), IDS_A_REQUEST):
            self._report(stage, start, len(ids))
            asked = ids[start : start + IDS_A_REQUEST]
            answer = self._ask(kind, asked)
            if answer is None:
                self._counts["failed"] += len(asked)
            else:
                yield asked, answer

    def _note_posts(self, asked: list[str], posts: dict[str, Thing]) -> None:
        self._counts["checked"] += len(asked)
        self._counts["omitted"] += len(asked) - len(posts)
        for post_id, post in posts.items():
            dropped = tuple(f"_{key}" for key in deleted_gallery_keys(post))
            for pk, source_id in self._of_post[post_id].items():
                if withdrawal(post) or source_id.endswith(dropped):
                    self._withdrawn.add(pk)
        records = {pk: each in posts for each in asked for pk in self._of_post[each]}
        _note_omissions(self._dataset, records)


@transaction.atomic
def _note_omissions(dataset: Dataset, answered: dict[int, bool]) -> None:
    dataset.lock()
    Omission.objects.filter(record__in=[pk for pk in answered if answered[pk]]).delete()
    missing = Record.objects.filter(pk__in=[pk for pk in answered if not answered[pk]])
    omissions = [Omission(record_id=pk) for pk in missing.values_list("pk", flat=True)]
    Omission.objects.bulk_create(omissions, ignore_conflicts=True)
