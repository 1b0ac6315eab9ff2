"""Which records a release holds, in what order, and under which ids and groups."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q

from annotations.votes import majorities
from curation.models import Dataset, Record
from exports.releases.grouping import Groups, group_name
from exports.releases.options import Options
from exports.releases.writing.records import internal_id


class Chosen(NamedTuple):
    id: str
    pk: int
    # The hash of the group's images decides its side. Its name is that, or an imported name.
    group_key: str
    group: str
    private: bool | None


class _Found(NamedTuple):
    id: str
    pk: int
    image: str
    imported_group: str
    private: bool | None


def choose(dataset: Dataset, options: Options) -> list[Chosen]:
    """Sorted by id, here and not by the database, whose order of text depends on its locale."""
    groups = Groups()
    found = list(_find(dataset, options, groups))
    chosen: list[Chosen] = []
    for numbers in groups.members():
        members = [found[number] for number in numbers]
        key = group_name(member.image for member in members)
        imported = {member.imported_group for member in members} - {""}
        name = imported.pop() if len(imported) == 1 else key
        chosen += (Chosen(each.id, each.pk, key, name, each.private) for each in members)
    return sorted(chosen)


def _find(dataset: Dataset, options: Options, groups: Groups) -> Iterator[_Found]:
    votes = dict(majorities().filter(record__dataset=dataset))
    records = Record.objects.filter(Q(review__excluded_for="") | Q(review=None), dataset=dataset)
    if options.sources:
        records = records.filter(source__name__in=options.sources)
    rows = records.values_list(
        *("pk", "source__name", "external_id", "review__question", "private"),
        *("image__sha256", "image__duplicate_group", "post_id", "author_hash", "imported_group"),
    )
    for pk, source, source_id, reviewed, private, *links in rows.iterator():
        private = votes.get(pk, private)
        if reviewed is None and private is None:
            continue
        image, duplicates, post, author, imported = links
        groups.add(image=image, duplicates=duplicates, post=post, author=author, imported=imported)
        yield _Found(internal_id(source, source_id), pk, image, imported, private)
