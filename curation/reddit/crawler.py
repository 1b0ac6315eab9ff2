"""Fill each subreddit's quota. What is stored counts toward it, so a crawl can start over."""

from collections import Counter
from dataclasses import replace
from functools import partial

from curation import identity
from curation.importing.importer import import_rows
from curation.models import Crawl, CrawledSubreddit, Record
from curation.reddit import prerequisites
from curation.reddit.client import Client, RequestFailed
from curation.reddit.downloads import Downloader
from curation.reddit.post_rows import rows_of
from curation.reddit.posts import Picture, Post, Skip, Thing, read_post
from pairveil.core.jobs.attempt import Report

KNOWN = "already here"
ERASED = "erased before"
NO_COMMENTS = "comments unavailable"
NO_DOWNLOAD = "image unavailable"
# This many posts in a row without their comments mean that Reddit is in trouble.
MAX_FAILURES = 5


class Crawler:
    def __init__(self, crawl: Crawl, client: Client, downloader: Downloader, report: Report):
        self._crawl, self._dataset = crawl, crawl.dataset
        self._client, self._downloader, self._report = client, downloader, report
        self._failures = 0

    def run(self) -> None:
        subreddits = list(self._crawl.subreddits.all())
        quota = self._crawl.per_subreddit
        for position, subreddit in enumerate(subreddits):
            if subreddit.finished:
                continue
            try:
                self._fill(subreddit, position * quota, len(subreddits) * quota)
            except RequestFailed as error:
                subreddit.problem = str(error)
            subreddit.finished = True
            subreddit.save()

    def _fill(self, subreddit: CrawledSubreddit, done: int, total: int) -> None:
        crawl, skipped = self._crawl, Counter[str]()
        self._failures = 0
        posts = self._client.listing(subreddit.name, crawl.sort, crawl.window)
        while self._room(subreddit):
            self._report(f"Crawling {subreddit}", done + subreddit.records, total)
            if (data := next(posts, None)) is None:
                return
            try:
                self._take(data, subreddit, skipped)
            except Skip as reason:
                skipped[str(reason)] += 1
            subreddit.skipped = dict(+skipped)
            subreddit.save()

    def _room(self, subreddit: CrawledSubreddit) -> int:
        """Counted afresh each time, as another crawl may be filling the same quota."""
        crawled = self._dataset.records.filter(origin=Record.Origin.CRAWL)
        subreddit.records = crawled.filter(subreddit__iexact=subreddit.name).count()
        return max(0, self._crawl.per_subreddit - subreddit.records)

    def _claim(self, subreddit: CrawledSubreddit, wanted: int) -> int:
        """Runs in the transaction that writes the records, so the quota and the counts hold."""
        granted = min(wanted, self._room(subreddit))
        subreddit.created += granted
        subreddit.records += granted
        subreddit.save()
        return granted

    def _take(self, data: Thing, subreddit: CrawledSubreddit, skipped: Counter[str]) -> None:
        post = self._new_part(read_post(data))
        # Otherwise it would count toward no quota.
        if post.subreddit.casefold() != subreddit.name.casefold():
            post = replace(post, subreddit=subreddit.name)
        comments, download = self._comments(post), self._downloader.image
        rows = rows_of(
            post, comments, download, str(subreddit), prerequisites.SOURCE, Record.Origin.CRAWL
        )
        while rows and (room := self._room(subreddit)):
            batch, rows = rows[:room], rows[room:]
            done = import_rows(self._dataset, batch, claim=partial(self._claim, subreddit))
            skipped.update(
                {NO_DOWNLOAD: len(done.refused), ERASED: done.erased, KNOWN: done.unchanged}
            )

    def _new_part(self, post: Post) -> Post:
        """Spend no request on what is here already, or was erased."""
        author = identity.author_tombstone(identity.author_hash(post.author))
        tombstones = self._dataset.tombstones
        if tombstones.filter(digest__in=[identity.post_tombstone(post.id), author]).exists():
            raise Skip(ERASED)
        pictures: dict[str, Picture] = {post.source_id(each): each for each in post.pictures}
        here = Record.objects.filter(
            source__in=self._dataset.sources.filter(name__iexact=prerequisites.SOURCE),
            external_id__in=pictures,
        )
        for source_id in here.values_list("external_id", flat=True):
            del pictures[source_id]
        if not pictures:
            raise Skip(KNOWN)
        return replace(post, pictures=tuple(pictures.values()))

    def _comments(self, post: Post) -> list[Thing]:
        """They are never added later, so a post without them waits for a later crawl."""
        try:
            comments = list(self._client.comments(post.id))
        except RequestFailed as error:
            self._failures += 1
            if self._failures >= MAX_FAILURES:
                raise RequestFailed(f"Reddit sends no comments. {error}") from None
            raise Skip(NO_COMMENTS) from None
        self._failures = 0
        return comments
