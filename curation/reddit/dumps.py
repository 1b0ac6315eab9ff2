"""Make rows of the dumps that a user already has. Memory stays flat however long they are."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import islice

from curation.models import Dataset, Record
from curation.reddit import access
from curation.reddit.crawls import subreddit_names
from curation.reddit.dump_files import read_things
from curation.reddit.dump_images import Dump, post_and_images
from curation.reddit.posts import Picture, Skip, Thing, is_id, text
from curation.reddit.rows import is_own_comment, rows_of
from curation.rows import Refusal, Row
from curation.sources.finding import read_image
from curation.sources.folders import File
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError

OTHER_SUBREDDIT = "in another subreddit"
_LOOKED_AT = 20
_Download = Callable[[Sequence[str]], bytes]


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
    """Records the basis at once, or raises UserError. Dumps of comments join those of posts.

    `skipped` counts the posts that make no row, and `used` collects the files that rows take.
    """
    source = source or access.SOURCE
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
    names = subreddit_names(subreddits) if subreddits else []
    if dry_run:
        access.check_basis(dataset, basis, source)
    else:
        access.record_basis(dataset, basis, by, source)
    reader = _Reader(of_posts, of_comments, {name.casefold() for name in names}, source, used)
    return reader.rows(skipped)


class _Reader:
    def __init__(
        self,
        of_posts: list[Dump],
        of_comments: list[Dump],
        subreddits: set[str],
        source: str,
        used: set[File],
    ) -> None:
        self._of_posts, self._of_comments = of_posts, of_comments
        self._subreddits, self._source, self._used = subreddits, source, used

    def rows(self, skipped: Counter[str]) -> Iterator[Row | Refusal]:
        from curation.reddit.downloads import Downloader

        # A nameless SQLite database is a temporary file that no crash can leave behind.
        with closing(sqlite3.connect("")) as index, Downloader() as downloader:
            yield from self._index_comments(index)
            for found in self._posts(skipped):
                if isinstance(found, Refusal):
                    yield found
                    continue
                dump, where, thing = found
                try:
                    yield from self._rows_of(thing, dump, where, index, downloader.image)
                except Skip as reason:
                    skipped[str(reason)] += 1
                except UserError as error:
                    yield Refusal(where, str(error))

    def _rows_of(
        self, thing: Thing, dump: Dump, where: str, index: sqlite3.Connection, download: _Download
    ) -> list[Row]:
        post, at_hand = post_and_images(thing, dump)
        self._used.update(each for each in at_hand.values() if isinstance(each, File))
        stored = index.execute("SELECT json FROM comments WHERE post = ?", [post.id])
        # A record keeps its place, and downloaders name files after the author.
        names_author = post.author and post.author.casefold() in where.casefold()
        rows = rows_of(
            post,
            [*thing["comments"], *(json.loads(each) for (each,) in stored)],
            partial(_image, at_hand, download),
            where=f"post {post.id}" if names_author else where,
            source=self._source,
            origin=Record.Origin.DUMP,
        )
        for row, picture in zip(rows, post.pictures, strict=True):
            if image := at_hand.get(picture):
                row.image_key, row.held_bytes = "", len(image) if isinstance(image, bytes) else 0
        return rows

    def _posts(self, skipped: Counter[str]) -> Iterator[tuple[Dump, str, Thing] | Refusal]:
        for dump in self._of_posts:
            for found in read_things(dump.file):
                if isinstance(found, Refusal):
                    yield found
                    continue
                where, thing = found
                if _is_comment(thing):
                    continue
                if not is_id(text(thing, "id")) or thing["title"] is None:
                    yield Refusal(where, "A Reddit post needs a title, and an id or a permalink.")
                elif self._subreddits and thing["subreddit"].casefold() not in self._subreddits:
                    skipped[OTHER_SUBREDDIT] += 1
                else:
                    yield dump, where, thing

    def _index_comments(self, index: sqlite3.Connection) -> Iterator[Refusal]:
        """Keep only what the authors of usable posts wrote under them."""
        index.execute("CREATE TABLE authors (post TEXT PRIMARY KEY, name TEXT)")
        index.execute("CREATE TABLE comments (post TEXT, json TEXT)")
        index.execute("CREATE INDEX by_post ON comments (post)")
        if not self._of_comments:
            return
        for dump, _, thing in (each for each in self._posts(Counter()) if isinstance(each, tuple)):
            with suppress(Skip, UserError):
                post, _images = post_and_images(thing, dump)
                author = [post.id, json.dumps(post.author)]
                index.execute("INSERT OR IGNORE INTO authors VALUES (?, ?)", author)
        for found in (each for dump in self._of_comments for each in read_things(dump.file)):
            if isinstance(found, Refusal):
                yield found
            elif _is_comment(comment := found[1]):
                post_id = text(comment, "link_id").removeprefix("t3_")
                names = index.execute("SELECT name FROM authors WHERE post = ?", [post_id])
                if any(is_own_comment(comment, json.loads(name)) for (name,) in names):
                    index.execute(
                        "INSERT INTO comments VALUES (?, ?)", [post_id, json.dumps(comment)]
                    )


def _image(at_hand: dict[Picture, File | bytes], download: _Download, picture: Picture) -> bytes:
    if not (image := at_hand.get(picture)):
        return download(picture.urls)
    return image if isinstance(image, bytes) else read_image(image)


def _is_comment(thing: Thing) -> bool:
    return bool(text(thing, "link_id"))
