"""Reddit's jobs. They import PRAW as they start, so that no other command waits for it."""

from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from typing import Any

from curation.models import Crawl, Dataset
from curation.reddit import crawls, rechecks
from curation.reddit.posts import Thing
from pairveil.core.jobs.attempt import Attempt
from pairveil.core.jobs.registry import job


@job(crawls.CRAWL, max_failures=5)
def crawl(attempt: Attempt) -> dict[str, Any]:
    from curation.reddit.client import Client
    from curation.reddit.crawler import Crawler
    from curation.reddit.downloads import Downloader

    stored = Crawl.objects.get(job=attempt.job)
    with closing(Client()) as client, Downloader() as downloader:
        Crawler(stored, client, downloader, attempt.report).run()
    return crawls.outcome(stored)


@job(rechecks.RECHECK)
def recheck(attempt: Attempt) -> dict[str, Any]:
    from curation.reddit.client import Client, RequestFailed

    failure: dict[str, str] = {}

    def ask(kind: str, ids: Sequence[str]) -> dict[str, Thing] | None:
        try:
            return client.info(kind, ids)
        except RequestFailed as error:
            failure["problem"] = str(error)
            return None

    dataset = Dataset.objects.get(pk=attempt.dataset_id)
    if not rechecks.recheckable().filter(dataset=dataset).exists():
        return dict.fromkeys(rechecks.COUNTS, 0)
    with closing(Client()) as client:
        return rechecks.Recheck(dataset, ask, attempt.report).run() | failure


@job("reddit.daily", every=timedelta(days=1))
def recheck_every_dataset(attempt: Attempt) -> dict[str, Any]:
    datasets = Dataset.objects.filter(pk__in=rechecks.recheckable().values("dataset"))
    for dataset in datasets:
        rechecks.start_recheck(dataset, key=f"{rechecks.RECHECK}:{dataset.pk}:{attempt.job.pk}")
    return {"datasets": len(datasets)}
