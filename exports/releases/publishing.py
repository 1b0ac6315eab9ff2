"""Make the public version of an internal release, from its files as they were frozen."""

import json
from collections import defaultdict
from typing import NamedTuple

from exports.models import Release
from exports.releases import store
from exports.releases.about import public_sources
from exports.releases.grouping import group_name
from exports.releases.options import PUBLIC
from exports.releases.scratch import nameless_file
from exports.releases.writing.bundle import Draft
from exports.releases.writing.public import numbered, public_id, published
from exports.releases.writing.records import annotations, encode, is_eligible
from modeling.release import PRIVLEX_SPLIT
from pairveil.core.errors import UserError


class _Place(NamedTuple):
    public_id: str
    internal_id: str
    record_id: int
    offset: int


def write_public_version(release: Release, draft: Draft) -> None:
    name = release.options["public_of"]
    # A later release of that name is another one.
    earlier = Release.objects.ready().filter(dataset=release.dataset_id, pk__lt=release.pk)
    internal = earlier.filter(name=name).first()
    if internal is None:
        raise UserError(f"The release {name} has been deleted.")
    scale, public = internal.summary["income_scale"], public_sources(release.dataset_id)
    with store.opened(internal) as bundle, nameless_file() as spool:
        places, images = [], defaultdict(list)
        for record_id, text in zip(internal.record_ids, bundle.lines(), strict=True):
            line = json.loads(text)
            image = line["datapoint"]["image_sha256"]
            id = public_id(image, line["utility_gh"]["question"])
            places.append(_Place(id, line["id"], record_id, spool.tell()))
            images[line["group"]].append(image)
            spool.write(text)
        # Named afresh, as an internal group may bear a name that came with an import.
        groups = {group: group_name(hashes) for group, hashes in images.items()}
        places.sort()
        splits = bundle.splits()
        draft.splits = {split: {} for split in internal.summary["splits"]}
        # The internal order is that of the source ids, and would hint at them.
        for id, place in sorted(zip(numbered(p.public_id for p in places), places, strict=True)):
            spool.seek(place.offset)
            line = json.loads(spool.readline())
            line |= {"id": id, "group": groups[line["group"]]}
            line = published(line, scale, public, release.options["include_ids"])
            draft.lines.write(encode(line))
            draft.record_ids.append(place.record_id)
            eligible = is_eligible(line, annotations(line))
            for split, sides in splits.items():
                if place.internal_id in sides and (eligible or split == PRIVLEX_SPLIT):
                    draft.splits[split][id] = sides[place.internal_id]
    draft.about = internal.summary | {
        "name": release.name,
        "profile": PUBLIC,
        "options": release.options,
        "sources": [s | {"is_public": s["name"] in public} for s in internal.summary["sources"]],
        "remote_llm_sources": [],
    }
