"""Keep `Image.duplicate_group` right. A group is all that a chain of look-alikes connects."""

from array import array
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

import PIL.Image
from django.db import transaction
from django.db.models import Q

from curation.images import files, likeness
from curation.importing.turns import take_turn
from curation.models import Dataset, Image

_DETAILS_IN_MEMORY, _OUTLINES_IN_MEMORY = 128, 8192
_CHUNK = 900


def link_duplicates(dataset: Dataset) -> None:
    """Compare the images that were not compared yet. One query if there are none."""
    images = dataset.images.exclude(fingerprint="")
    if not images.filter(compared=False).exists():
        return
    from curation.images.candidates import close_pairs

    ids, fingerprints, is_new = array("q"), bytearray(), bytearray()
    for pk, fingerprint, compared in images.values_list("pk", "fingerprint", "compared").iterator():
        ids.append(pk)
        fingerprints += bytes.fromhex(fingerprint)
        is_new.append(not compared)
    if ids:
        pairs = close_pairs(bytes(fingerprints), bytes(is_new))
        for members in _connect(((ids[left], ids[right]) for left, right in pairs), _judge()):
            _merge(dataset, members)
    done = [pk for pk, new in zip(ids, is_new, strict=True) if new]
    for start in range(0, len(done), _CHUNK):
        Image.objects.filter(pk__in=done[start : start + _CHUNK]).update(compared=True)


def dissolve_groups(dataset: Dataset, leaving: Collection[str]) -> None:
    """An image that goes may have named its group, or held it together. Link the rest again."""
    groups = dataset.images.filter(sha256__in=leaving).exclude(duplicate_group="")
    names = set(groups.values_list("duplicate_group", flat=True))
    if names:
        dataset.images.filter(duplicate_group__in=names).update(duplicate_group="", compared=False)


def _judge() -> Callable[[int, int], bool]:
    @lru_cache(_DETAILS_IN_MEMORY)
    def detail(pk: int) -> PIL.Image.Image:
        return likeness.detail(files.read(Image.objects.get(pk=pk)))

    @lru_cache(_OUTLINES_IN_MEMORY)
    def outline(pk: int) -> likeness.Outline:
        return likeness.outline(files.read(Image.objects.get(pk=pk)))

    def alike(left: int, right: int) -> bool:
        try:
            if likeness.plainly_differ(outline(left), outline(right)):
                return False
            return likeness.look_alike(detail(left), detail(right))
        except (Image.DoesNotExist, OSError):  # erased meanwhile, or damaged in the store
            return False

    return alike


def _connect(pairs: Iterable[tuple[int, int]], alike: Callable[[int, int], bool]) -> list[set[int]]:
    group_of: dict[int, set[int]] = {}
    for left, right in pairs:
        if right not in group_of.get(left, ()) and alike(left, right):
            joined = group_of.get(left, {left}) | group_of.get(right, {right})
            group_of |= dict.fromkeys(joined, joined)
    return list({id(group): group for group in group_of.values()}.values())


@transaction.atomic
def _merge(dataset: Dataset, ids: set[int]) -> None:
    take_turn(dataset)
    found = list(Image.objects.filter(pk__in=ids).values_list("sha256", "duplicate_group"))
    if len(found) > 1:
        groups = {group for _, group in found if group}
        members = Q(pk__in=ids) | Q(dataset=dataset, duplicate_group__in=groups)
        name = min(group or sha256 for sha256, group in found)
        Image.objects.filter(members).update(duplicate_group=name)
