"""Make a public release from an internal one, whether that is stored or only drafted."""

import json
from collections import defaultdict
from typing import NamedTuple

from exports.models import Release
from exports.releases.grouping import group_name
from exports.releases.manifest import public_sources
from exports.releases.options import PUBLIC
from exports.releases.writing.bundle import Draft
from exports.releases.writing.public import numbered, public_id, public_scheme, published
from exports.releases.writing.records import encode, entries_of, has_target, scheme_of
from modeling.release import PRIVLEX_SPLIT
from modeling.schema.scheme import Scheme


class _Position(NamedTuple):
    public_id: str
    internal_id: str
    record_id: int
    offset: int


def _no_more_public(frozen: Scheme, today: Scheme) -> Scheme:
    """Free text that an admin has since made private is not published from an old release."""
    described = frozen.as_dict()
    for name, attribute in described["attributes"].items():
        if name not in today or today[name].is_always_coarsened:
            attribute.pop("public", None)
    return Scheme.from_dict(described)


def write_public(release: Release, internal: Draft, draft: Draft) -> None:
    positions, images, offset = [], defaultdict(list), internal.lines.seek(0)
    for record_id, text in zip(internal.record_ids, internal.lines, strict=True):
        line = json.loads(text)
        image = line["datapoint"]["image_sha256"]
        id = public_id(image, line["utility_gh"]["question"])
        positions.append(_Position(id, line["id"], record_id, offset))
        images[line["group"]].append(image)
        offset += len(text)
    # An internal group may have a name that came with an import, which could be anything.
    groups = {group: group_name(hashes) for group, hashes in images.items()}
    scale, exact = internal.manifest["income_scale"], public_sources(release.dataset_id)
    scheme = _no_more_public(scheme_of(internal.manifest), release.dataset.scheme)
    draft.splits = {split: {} for split in internal.splits}
    # The internal order is that of the source ids, and would hint at them.
    positions.sort()
    ids = numbered(each.public_id for each in positions)
    for id, position in sorted(zip(ids, positions, strict=True)):
        internal.lines.seek(position.offset)
        line = json.loads(internal.lines.readline())
        line |= {"id": id, "group": groups[line["group"]]}
        line = published(line, scheme, scale, exact, release.options["include_ids"])
        draft.lines.write(encode(line))
        draft.record_ids.append(position.record_id)
        # Coarsening can take a record's only target away.
        is_labelled = has_target(entries_of(line, scheme))
        for split, sides in internal.splits.items():
            if position.internal_id in sides and (is_labelled or split == PRIVLEX_SPLIT):
                draft.splits[split][id] = sides[position.internal_id]
    draft.manifest = internal.manifest | {
        "name": release.name,
        "profile": PUBLIC,
        "scheme": public_scheme(scheme),
        "options": dict(sorted(release.options.items())),
        "sources": [s | {"is_public": s["name"] in exact} for s in internal.manifest["sources"]],
        # That permission was given for this site's own use.
        "remote_llm_sources": [],
    }
