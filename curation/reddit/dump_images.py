"""Find a dumped post's images among the files that came with the dump."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from curation.reddit.posts import (
    NO_IMAGE,
    OTHER_HOST,
    UNPROCESSED,
    Picture,
    Post,
    Skip,
    Thing,
    read_post,
    text,
)
from curation.sources.folders import File
from curation.sources.image_finder import Finder, is_image_name

_SUFFIXES_TRIED = (".jpg", ".jpeg", ".png")


class Dump(NamedTuple):
    file: File
    finder: Finder


def post_and_images(thing: Thing, dump: Dump) -> tuple[Post, dict[Picture, File | bytes]]:
    """The post, and those of its pictures that need no download. Raises Skip or UserError."""
    try:
        post = read_post(thing)
    except Skip as reason:
        if str(reason) not in (NO_IMAGE, OTHER_HOST, UNPROCESSED):
            raise
        # Where an image came from does not matter once it is here.
        url = text(thing, "url")
        images = _stated(thing, dump) or _by_id(thing, dump)
        if not (images := images or _by_address([url] if is_image_name(url) else [], dump)):
            raise
        keys = [str(number + 1) for number in range(len(images))] if images[1:] else [""]
        at_hand = {Picture(key, ()): image for key, image in zip(keys, images, strict=True)}
        return read_post(thing, list(at_hand)), at_hand
    found = {each: _by_address(each.urls, dump) for each in post.pictures}
    if len(post.pictures) == 1:
        [only] = post.pictures
        found[only] = _stated(thing, dump) or found[only] or _by_id(thing, dump)
    return post, {picture: images[0] for picture, images in found.items() if images}


def _stated(thing: Thing, dump: Dump) -> list[File | bytes]:
    if isinstance(stated := thing["image"], bytes):
        return [stated]
    if is_image_name(stated) and "://" not in stated:
        return [dump.finder.find(dump.file, stated)]
    return []


def _by_id(thing: Thing, dump: Dump) -> list[File | bytes]:
    post_id, stem = text(thing, "id"), posixpath.splitext(dump.file.base_name)[0]
    stems = [post_id, stem] if stem.endswith(f"_{post_id}") else [post_id]
    beside = (dump.file.beside(each + suffix) for each in stems for suffix in _SUFFIXES_TRIED)
    found = next(filter(File.exists, beside), None)
    return [found] if found else [*dump.finder.named_after(post_id)]


def _by_address(urls: Iterable[str], dump: Dump) -> list[File | bytes]:
    for url in urls:
        name = posixpath.basename(url.partition("?")[0])
        if is_image_name(name) and (beside := dump.file.beside(name)).exists():
            return [beside]
        if file := dump.finder.by_name(name) or dump.finder.by_name(posixpath.splitext(name)[0]):
            return [file]
    return []
