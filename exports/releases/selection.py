"""Which records a release holds, in what order, and under which ids and groups."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Q

from annotations.models import Vote
from curation.models import Dataset, Record
from exports.releases.grouping import Groups, group_name
from exports.releases.options import PUBLIC, Options
from exports.releases.writing.public import numbered, public_id
from exports.releases.writing.records import internal_id


class Chosen(NamedTuple):
    id: str
    pk: int
    # The group's name as its content gives it, which decides its side, and as it is written.
    group_key: str
    group: str
    private: bool | None


class _Found(NamedTuple):
    id: str
    tie_break: str
    pk: int
    image: str
    imported_group: str
    private: bool | None


def choose(dataset: Dataset, options: Options) -> list[Chosen]:
    """Sorted by id, here and not by the database, whose order of text depends on its locale."""
    groups = Groups()
    found = list(_find(dataset, options, groups))
    chosen = []
    for numbers in groups.members():
        members = sorted(found[number] for number in numbers)
        name = key = group_name(member.image for member in members)
        imported = {member.imported_group for member in members} - {""}
        # A name from someone else's file might be anything, so it is never published.
        if len(imported) == 1 and options.profile != PUBLIC:
            name = imported.pop()
        # Records with the same public id have the same image, and so are in this group.
        for id, member in zip(numbered(each.id for each in members), members, strict=True):
            chosen.append(Chosen(id, member.pk, key, name, member.private))
    return sorted(chosen)


def _find(dataset: Dataset, options: Options, groups: Groups) -> Iterator[_Found]:
    votes = _majorities(dataset)
    records = Record.objects.filter(Q(review__excluded_for="") | Q(review=None), dataset=dataset)
    if options.sources:
        records = records.filter(source__name__in=options.sources)
    rows = records.values_list(
        *("pk", "source__name", "external_id", "question", "review__question", "private"),
        *("image__sha256", "image__duplicate_group", "post_id", "author_hash", "imported_group"),
    )
    for pk, source, source_id, asked, reviewed, private, *links in rows.iterator():
        private = votes.get(pk, private)
        if reviewed is None and private is None:
            continue
        image, duplicates, post, author, imported = links
        groups.add(image=image, duplicates=duplicates, post=post, author=author, imported=imported)
        id = name = internal_id(source, source_id)
        if options.profile == PUBLIC:
            id = public_id(image, asked if reviewed is None else reviewed)
        yield _Found(id, name, pk, image, imported, private)


def _majorities(dataset: Dataset) -> dict[int, bool]:
    """What most votes say of each record. A tie says nothing."""
    tallies = (
        Vote.objects.filter(record__dataset=dataset)
        .values_list("record_id")
        .annotate(cast=Count("pk"), for_private=Count("pk", filter=Q(private=True)))
    )
    return {pk: 2 * private > cast for pk, cast, private in tallies if 2 * private != cast}
