"""Keep `Image.duplicate_group` right. A group is all that a chain of look-alikes connects."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Min, Q

from curation.images import files
from curation.models import Dataset, Image

_CHUNK = 900


def link_duplicates(dataset: Dataset) -> None:
    """Compare the images that were not compared yet. One query if there are none."""
    images = dataset.images.exclude(fingerprint="")
    if not images.filter(compared=False).exists():
        return
    from curation.images.candidates import neighbours
    from curation.images.matching import Matcher

    ids, groups, fingerprints, first_new = [], [], bytearray(), 0
    numbers: dict[str, int] = {}
    rows = images.order_by("-compared", "pk").values_list(
        "pk", "fingerprint", "compared", "duplicate_group"
    )
    for pk, fingerprint, compared, group in rows.iterator():
        ids.append(pk)
        groups.append(numbers.setdefault(group, pk) if group else pk)
        fingerprints += bytes.fromhex(fingerprint)
        first_new += compared
    matcher = Matcher(lambda position: _read(ids[position]), groups)
    for position, others in neighbours(bytes(fingerprints), first_new):
        matcher.match(position, others)
    members: dict[int, set[int]] = {each: set() for each in matcher.groups[first_new:].tolist()}
    for pk, group in zip(ids, matcher.groups.tolist(), strict=True):
        if group in members:
            members[group].add(pk)
    for together in members.values():
        if len(together) > 1:
            _merge(dataset, together)
    for start in range(first_new, len(ids), _CHUNK):
        Image.objects.filter(pk__in=ids[start : start + _CHUNK]).update(compared=True)


def rename_groups(dataset: Dataset, names: Collection[str]) -> None:
    """These groups have lost images. The rest stay together, as copies of what was erased."""
    members = dataset.images.filter(duplicate_group__in=names).exclude(duplicate_group="")
    left = members.values_list("duplicate_group").annotate(Min("sha256"), Count("pk"))
    for name, lowest, count in list(left):
        if lowest != name or count == 1:
            members.filter(duplicate_group=name).update(duplicate_group=lowest if count > 1 else "")


def _read(pk: int) -> bytes:
    try:
        return files.read(Image.objects.get(pk=pk))
    except Image.DoesNotExist:  # erased meanwhile
        raise FileNotFoundError from None


@transaction.atomic
def _merge(dataset: Dataset, ids: set[int]) -> None:
    dataset.lock()
    found = list(Image.objects.filter(pk__in=ids).values_list("sha256", "duplicate_group"))
    if len(found) > 1:
        groups = {group for _, group in found if group}
        members = Q(pk__in=ids) | Q(dataset=dataset, duplicate_group__in=groups)
        name = min(group or sha256 for sha256, group in found)
        Image.objects.filter(members).update(duplicate_group=name)
