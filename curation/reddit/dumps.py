"""Make rows of the dumps that a user already has. Memory stays flat however long they are."""

import json
import posixpath
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from curation.models import Dataset, Record
from curation.reddit import access
from curation.reddit.crawls import subreddit_names
from curation.reddit.dump_files import is_packed, read_things
from curation.reddit.posts import Picture, Post, Skip, Thing, is_id, read_post, text
from curation.reddit.rows import is_own_comment, rows_of
from curation.rows import Refusal, Row
from pairveil.accounts.models import User
from pairveil.errors import UserError

OTHER_SUBREDDIT = "in another subreddit"
_LOOKED_AT = 20
# Takes a file's name, or its stem.
FindImage = Callable[[str], bytes | None]


def is_dump(path: Path) -> bool:
    try:
        return path.is_file() and (is_packed(path) or any(map(_is_reddit, _first_things(path))))
    except OSError:
        return False


def dump_rows(
    dataset: Dataset,
    paths: Sequence[Path],
    *,
    skipped: Counter[str],
    basis: str = "",
    source: str = "",
    subreddits: Collection[str] = (),
    find_image: FindImage | None = None,
    dry_run: bool = False,
    by: User | None = None,
) -> Iterator[Row | Refusal]:
    """Records the basis at once, or raises UserError. Dumps of comments join those of posts."""
    source = source or access.SOURCE
    of_comments = [path for path in paths if any(map(_is_comment, _first_things(path)))]
    of_posts = [
        path for path in paths if path not in of_comments or any(map(_is_post, _first_things(path)))
    ]
    if not of_posts:
        raise UserError(
            f"{paths[0].name} holds only comments. Import it together with the dump of its posts."
        )
    names = subreddit_names(subreddits) if subreddits else []
    if dry_run:
        access.check_basis(dataset, basis, source)
    else:
        access.record_basis(dataset, basis, by, source)
    dumps = _Dumps(of_posts, of_comments, {name.casefold() for name in names})
    return dumps.rows(source, find_image, skipped)


class _Dumps:
    def __init__(self, of_posts: list[Path], of_comments: list[Path], subreddits: set[str]) -> None:
        self._of_posts, self._of_comments, self._subreddits = of_posts, of_comments, subreddits

    def rows(
        self, source: str, find_image: FindImage | None, skipped: Counter[str]
    ) -> Iterator[Row | Refusal]:
        from curation.reddit.downloads import Downloader

        def read_image(picture: Picture) -> bytes:
            local = map(find_image, _file_names(picture)) if find_image else ()
            return next(filter(None, local), None) or downloader.image(picture.urls)

        # A nameless SQLite database is a temporary file that no crash can leave behind.
        with closing(sqlite3.connect("")) as index, Downloader() as downloader:
            yield from self._index_comments(index)
            for found in self._posts(skipped):
                if isinstance(found, Refusal):
                    yield found
                    continue
                where, post = found
                stored = index.execute("SELECT json FROM comments WHERE post = ?", [post.id])
                comments = [json.loads(each) for (each,) in stored]
                yield from rows_of(
                    post,
                    comments,
                    read_image,
                    where=where,
                    source=source,
                    origin=Record.Origin.DUMP,
                )

    def _posts(self, skipped: Counter[str]) -> Iterator[tuple[str, Post] | Refusal]:
        for found in _things_of(self._of_posts):
            if isinstance(found, Refusal):
                yield found
                continue
            where, thing = found
            if _is_comment(thing):
                continue
            if not _is_post(thing):
                yield Refusal(where, "This is not a Reddit post: it needs an id and a title.")
            elif self._subreddits and text(thing, "subreddit").casefold() not in self._subreddits:
                skipped[OTHER_SUBREDDIT] += 1
            else:
                try:
                    yield where, read_post(thing)
                except Skip as reason:
                    skipped[str(reason)] += 1

    def _index_comments(self, index: sqlite3.Connection) -> Iterator[Refusal]:
        """Keep only what the authors of usable posts wrote under them."""
        index.execute("CREATE TABLE authors (post TEXT PRIMARY KEY, name TEXT)")
        index.execute("CREATE TABLE comments (post TEXT, json TEXT)")
        index.execute("CREATE INDEX by_post ON comments (post)")
        if not self._of_comments:
            return
        posts = (found[1] for found in self._posts(Counter()) if not isinstance(found, Refusal))
        authors = ((post.id, json.dumps(post.author)) for post in posts)
        index.executemany("INSERT OR IGNORE INTO authors VALUES (?, ?)", authors)
        for found in _things_of(self._of_comments):
            if isinstance(found, Refusal):
                yield found
            elif _is_comment(comment := found[1]):
                post_id = text(comment, "link_id").removeprefix("t3_")
                author = index.execute("SELECT name FROM authors WHERE post = ?", [post_id])
                if any(is_own_comment(comment, json.loads(name)) for (name,) in author):
                    index.execute(
                        "INSERT INTO comments VALUES (?, ?)", [post_id, json.dumps(comment)]
                    )


def _things_of(paths: Sequence[Path]) -> Iterator[tuple[str, Thing] | Refusal]:
    for path in paths:
        try:
            yield from read_things(path)
        except UserError as error:
            yield Refusal(path.name, str(error))


def _first_things(path: Path) -> list[Thing]:
    first = islice(_things_of([path]), _LOOKED_AT)
    return [found[1] for found in first if not isinstance(found, Refusal)]


def _is_post(thing: Thing) -> bool:
    return is_id(text(thing, "id")) and thing["title"] is not None


def _is_comment(thing: Thing) -> bool:
    return is_id(text(thing, "link_id")) and thing["title"] is None


def _is_reddit(thing: Thing) -> bool:
    links = thing["url"] or thing["media_metadata"] or thing["is_self"]
    return _is_comment(thing) or (_is_post(thing) and bool(thing["subreddit"] and links))


def _file_names(picture: Picture) -> list[str]:
    names = [posixpath.basename(urlsplit(url).path) for url in picture.urls]
    return [*names, *(posixpath.splitext(name)[0] for name in names)]
