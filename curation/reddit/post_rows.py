"""Turn a post and its comments into rows, one for each image."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from curation.reddit.posts import Post, Thing, text, withdrawal
from curation.rows import Row

MAX_COMMENTS = 200


def is_own_comment(comment: Thing, author: str) -> bool:
    same = bool(author) and text(comment, "author").casefold() == author.casefold()
    return same and bool(text(comment, "body").strip()) and not withdrawal(comment)


def rows_of(
    post: Post,
    comments: Iterable[Thing],
    download: Callable[[Sequence[str]], bytes],
    where: str,
    source: str,
    origin: str,
) -> list[Row]:
    """Other people's comments are dropped here, and are never stored."""
    own = {
        text(each, "id") or text(each, "body"): each
        for each in comments
        if is_own_comment(each, post.author)
    }
    kept = list(own.values())[:MAX_COMMENTS]
    return [
        Row(
            where=where,
            source=source,
            external_id=post.source_id(picture),
            read_image=partial(download, picture.urls),
            image_key=picture.urls[0] if picture.urls else "",
            is_reddit=True,
            origin=origin,
            caption=post.title,
            body="\n\n".join(filter(None, [post.body, picture.caption])),
            comments=[text(each, "body") for each in kept],
            comment_ids=[text(each, "id") for each in kept if text(each, "id")],
            has_author=True,
            author=post.author,
            post_id=post.id,
            subreddit=post.subreddit,
            permalink=post.permalink,
        )
        for picture in post.pictures
    ]
