from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.reddit import hosts
from curation.reddit.posts import Skip, read_post

POST = {"id": "a1", "author": "fern", "title": "Mine", "url": "https://i.redd.it/a.jpg"}


def upload(key):
    return {"status": "valid", "s": {"u": f"https://preview.redd.it/{key}.jpg?w=1&amp;s=2"}}


def test_a_gallery_follows_its_own_order_and_drops_what_is_deleted_or_unprocessed():
    items = [{"media_id": "c", "caption": "Third"}, {"media_id": "b", "is_deleted": True}]
    items += [{"media_id": "d"}, {"media_id": "a"}]
    media = {key: upload(key) for key in "abc"} | {"d": {"status": "failed"}}
    post = read_post(POST | {"gallery_data": {"items": items}, "media_metadata": media})
    assert [(each.key, each.caption) for each in post.pictures] == [("c", "Third"), ("a", "")]
    assert post.pictures[0].urls == ("https://preview.redd.it/c.jpg?w=1&s=2",)


@pytest.mark.parametrize(("author", "body"), [("fern", "I live in Leeds"), ("other", "")])
def test_a_crosspost_takes_the_originals_words_only_from_the_same_author(author, body):
    original = POST | {"author": author, "selftext": "I live in Leeds"}
    assert read_post(POST | {"crosspost_parent_list": [original]}).body == body


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"crosspost_parent_list": [POST | {"removed_by_category": "deleted"}]}, "deleted"),
        ({"crosspost_parent_list": [POST | {"over_18": True}]}, "over 18"),
        ({"selftext": "[removed]"}, "removed"),
        ({"_meta": {"was_deleted_later": True}}, "deleted"),
        ({"post_hint": "rich:video"}, "video"),
        ({"subreddit": "u_fern"}, "on a user's profile"),
        ({"url": None}, "no image"),
        ({"url": "https://[broken"}, "no image"),
    ],
)
def test_reasons_to_skip(fields, reason):
    with pytest.raises(Skip, match=reason):
        read_post(POST | fields)


KEYS = st.sampled_from(
    [
        *("url", "preview", "images", "source", "gallery_data", "items", "media_id", "s", "u"),
        *("media_metadata", "is_gallery", "_meta", "crosspost_parent_list", "selftext"),
    ]
)
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just(POST["url"]) | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, JUNK, max_size=4))
def test_any_shape_is_skipped_or_has_only_allowed_images(fields):
    with suppress(Skip):
        pictures = read_post(POST | fields).pictures
        assert pictures and all(hosts.is_allowed(url) for each in pictures for url in each.urls)
