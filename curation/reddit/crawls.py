"""Start a crawl, and say how it went."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.urls import reverse

from curation.models import Crawl, CrawledSubreddit, Dataset
from curation.reddit import prerequisites
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.core.jobs.services import enqueue

CRAWL = "reddit.crawl"
# The paper has 2,284 records from 81 subreddits.
DEFAULT_QUOTA = 30
MAX_QUOTA = 100_000
MAX_SUBREDDITS = 500
_PREFIX = r"(?:(?:https?://)?[\w.]*reddit\.com)?/?"
_SUBREDDIT = re.compile(rf"{_PREFIX}(?:r/)?([A-Za-z0-9][A-Za-z0-9_]{{0,49}})/?", re.IGNORECASE)
_USER = re.compile(rf"{_PREFIX}(?:(?:r/)?u_|u/|user/)", re.IGNORECASE)
_FEEDS = ("all", "popular", "friends", "mod", "random")


def subreddit_names(typed: Iterable[str]) -> list[str]:
    """Takes `name`, `r/name` or a link, however they are separated."""
    names: dict[str, str] = {}
    for word in filter(None, re.split(r"[\s,;+]+", " ".join(typed))):
        found = _SUBREDDIT.fullmatch(word)
        if _USER.match(word):
            raise UserError("A person's profile cannot be crawled.", field="subreddits")
        if not found or found[1].lower() in _FEEDS:
            message = f"{word[:60]!r} does not name a subreddit. Write it like r/houseplants."
            raise UserError(message, field="subreddits")
        names.setdefault(found[1].lower(), found[1])
    if not 0 < len(names) <= MAX_SUBREDDITS:
        raise UserError(f"Name from 1 to {MAX_SUBREDDITS} subreddits.", field="subreddits")
    return list(names.values())


@transaction.atomic
def start_crawl(
    dataset: Dataset,
    subreddits: Iterable[str],
    *,
    per_subreddit: int = DEFAULT_QUOTA,
    sort: str = Crawl.Sort.TOP,
    window: str = Crawl.Window.YEAR,
    basis: str = "",
    by: User | None = None,
    attended: bool = False,
) -> Crawl:
    names = subreddit_names(subreddits)
    prerequisites.record_basis(dataset, basis, by)
    prerequisites.check_credentials()
    job = enqueue(
        CRAWL,
        {},
        title=f"Crawl {len(names)} subreddit{pluralize(len(names))}",
        dataset_id=dataset.pk,
        user=by,
        link=reverse("reddit:index", args=[dataset.name]),
        attended=attended,
    )
    crawl = Crawl.objects.create(
        dataset=dataset,
        job=job,
        per_subreddit=min(per_subreddit, MAX_QUOTA),
        sort=sort,
        window=window,
    )
    CrawledSubreddit.objects.bulk_create(CrawledSubreddit(crawl=crawl, name=n) for n in names)
    return crawl


def outcome(crawl: Crawl) -> dict[str, Any]:
    subreddits = list(crawl.subreddits.all())
    return {
        "created": sum(each.created for each in subreddits),
        "skipped": dict(sum((Counter(each.skipped) for each in subreddits), Counter())),
        "refused": [
            {"where": str(each), "reason": each.problem} for each in subreddits if each.problem
        ],
        "subreddits": [
            {
                key: getattr(each, key)
                for key in ("name", "finished", "created", "records", "skipped", "problem")
            }
            for each in subreddits
        ],
    }
