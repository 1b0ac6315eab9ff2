"""Make rows of the dumps that a user already has. Memory stays flat however long they are."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple

from curation.models import Dataset, Record
from curation.reddit import prerequisites
from curation.reddit.crawls import subreddit_names
from curation.reddit.dump_files import read_things
from curation.reddit.dump_images import Dump, post_and_images
from curation.reddit.post_rows import is_own_comment, rows_of
from curation.reddit.posts import Picture, Post, Skip, Thing, is_id
from curation.rows import Refusal, Row
from curation.sources.folders import File
from curation.sources.image_finder import read_image
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

OTHER_SUBREDDIT = "in another subreddit"
_LOOKED_AT = 20


class _Found(NamedTuple):
    where: str
    post: Post
    comments: list[Thing]
    # The pictures that need no download.
    at_hand: dict[Picture, File | bytes]


def dump_rows(
    dataset: Dataset,
    dumps: Sequence[Dump],
    *,
    skipped: Counter[str],
    used: set[File],
    basis: str = "",
    source: str = "",
    subreddits: Collection[str] = (),
    dry_run: bool = False,
    by: User | None = None,
) -> Iterator[Row | Refusal]:
    """Records the basis first, or raises UserError. Dumps of comments join those of posts.

    `skipped` counts the posts that make no row, and `used` collects the files that rows take.
    """
    from curation.reddit.downloads import Downloader

    source = source or prerequisites.SOURCE
    of_posts, of_comments = _by_content(dumps)
    wanted = {name.casefold() for name in subreddit_names(subreddits)} if subreddits else set()
    if dry_run:
        prerequisites.check_basis(dataset, basis, source)
    else:
        prerequisites.record_basis(dataset, basis, by, source)
    # A nameless SQLite database is a temporary file that no crash can leave behind.
    with closing(sqlite3.connect("")) as index, Downloader() as downloader:
        yield from _index_comments(index, of_comments, _posts(of_posts, wanted, Counter()))
        for found in _posts(of_posts, wanted, skipped):
            if isinstance(found, Refusal):
                yield found
                continue
            where, post, comments, at_hand = found
            indexed = index.execute("SELECT json FROM comments WHERE post = ?", [post.id])
            comments += (json.loads(each) for (each,) in indexed)
            rows = rows_of(post, comments, downloader.image, where, source, Record.Origin.DUMP)
            for row, image in zip(rows, map(at_hand.get, post.pictures), strict=True):
                if isinstance(image, File):
                    used.add(image)
                    row.read_image, row.image_key = partial(read_image, image), ""
                elif image:
                    row.read_image, row.image_key = partial(bytes, image), ""
                    row.held_bytes = len(image)
                yield row


def _by_content(dumps: Sequence[Dump]) -> tuple[list[Dump], list[Dump]]:
    """Those that hold posts, and those that hold comments. One may hold both."""
    of_posts, of_comments = [], []
    for dump in dumps:
        first = islice(read_things(dump.file), _LOOKED_AT)
        are_comments = {_is_comment(each[1]) for each in first if not isinstance(each, Refusal)}
        if True in are_comments:
            of_comments.append(dump)
        if are_comments != {True}:
            of_posts.append(dump)
    if not of_posts:
        raise UserError("It holds only comments. Import it together with the dump of its posts.")
    return of_posts, of_comments


def _posts(
    dumps: list[Dump], subreddits: set[str], skipped: Counter[str]
) -> Iterator[_Found | Refusal]:
    for dump in dumps:
        for found in read_things(dump.file):
            if isinstance(found, Refusal):
                yield found
            elif not _is_comment(found[1]):
                try:
                    yield _read(*found, dump, subreddits)
                except Skip as reason:
                    skipped[str(reason)] += 1
                except UserError as error:
                    yield Refusal(found[0], str(error))


def _read(where: str, thing: Thing, dump: Dump, subreddits: set[str]) -> _Found:
    if not is_id(thing["id"]) or thing["title"] is None:
        raise UserError("A Reddit post needs a title, and an id or a permalink.")
    if subreddits and thing["subreddit"].casefold() not in subreddits:
        raise Skip(OTHER_SUBREDDIT)
    post, at_hand = post_and_images(thing, dump)
    # A record stores where it came from, and downloaders name files after the author.
    if post.author and post.author.casefold() in where.casefold():
        where = f"post {post.id}"
    return _Found(where, post, thing["comments"], at_hand)


def _index_comments(
    index: sqlite3.Connection, dumps: list[Dump], posts: Iterable[_Found | Refusal]
) -> Iterator[Refusal]:
    """Keep only what the authors of these posts wrote under them."""
    index.execute("CREATE TABLE authors (post TEXT PRIMARY KEY, name TEXT)")
    index.execute("CREATE TABLE comments (post TEXT, json TEXT)")
    index.execute("CREATE INDEX by_post ON comments (post)")
    if not dumps:
        return
    authors = ((x.post.id, json.dumps(x.post.author)) for x in posts if isinstance(x, _Found))
    index.executemany("INSERT OR IGNORE INTO authors VALUES (?, ?)", authors)
    for found in (each for dump in dumps for each in read_things(dump.file)):
        if isinstance(found, Refusal):
            yield found
        elif _is_comment(comment := found[1]):
            post_id = comment["link_id"].removeprefix("t3_")
            names = index.execute("SELECT name FROM authors WHERE post = ?", [post_id])
            if any(is_own_comment(comment, json.loads(name)) for (name,) in names):
                index.execute("INSERT INTO comments VALUES (?, ?)", [post_id, json.dumps(comment)])


def _is_comment(thing: Thing) -> bool:
    return "link_id" in thing
