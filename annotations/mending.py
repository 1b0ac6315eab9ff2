"""What a mended record means for its review: proposals, open forms, the history and the search."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import F

from annotations import intake
from annotations.browse import search
from annotations.models import (
    Change,
    Claim,
    Label,
    Opinion,
    Proposal,
    Reply,
    Review,
    RunItem,
    Task,
    Vote,
)
from annotations.rejections import misses
from annotations.schemes import versions
from annotations.schemes.changing import mend_queue
from curation import identity
from curation.erasure.deleting import add_tombstones
from curation.hooks import Erasure, Mend, before_mend, on_erase, on_mend
from curation.importing.bulk import insert
from curation.importing.mending import FIELDS, REVIEWED, TEXTS
from curation.importing.screening import printable
from curation.models import Dataset
from modeling.schema.labels import EMPTY

_NO_LABEL = {"state": EMPTY}
_NO_ANSWER = [EMPTY, ""]
_PRIVACY = Proposal.Agent.PRIVACY


@before_mend
def compare_labels(dataset: Dataset, mends: Sequence[Mend]) -> None:
    pks = [each.stored["pk"] for each in mends]
    found = Review.objects.filter(record__in=pks)
    rows = found.values("record", "question", "answers", "unassessed")
    reviews: dict[int, Any] = {each["record"]: each for each in rows}
    # An independent review rests on the record as it is, just as a settled one does.
    given = Opinion.objects.filter(record__in=pks, state=Opinion.State.GIVEN, record__review=None)
    begun = set(given.values_list("record", flat=True))
    reviews |= {pk: {"unassessed": []} for pk in begun}
    labelled = [each.stored["pk"] for each in mends if each.new.labels]
    proposed = _imported_proposals(labelled)
    labels = Label.objects.filter(record__in=[pk for pk in labelled if pk in reviews])
    settled = {
        (pk, name): answer
        for pk, name, *answer in labels.values_list("record", "attribute", "state", "value")
    }
    to_settle = [each.stored["pk"] for each in mends if each.new.reviewed]
    waiting = Task.objects.filter(record__in=to_settle, state=Task.State.FLAGGED)
    flagged = set(waiting.values_list("record", flat=True))
    recalls = Change.objects.filter(record__in=to_settle, action=Change.Action.RECALLED)
    recalled = set(recalls.values_list("record", flat=True))
    missed = misses(dataset, [pk for pk, each in reviews.items() if each["unassessed"]])
    for mend in mends:
        pk = mend.stored["pk"]
        mend.review, before = reviews.get(pk), proposed.get(pk, {})
        if mend.review is not None:
            # A miss that an audit found is for a reviewer to settle, not for a file.
            unassessed = [name for name in mend.review["unassessed"] if name not in missed[pk]]
            _compare_with_review(mend, unassessed, before, settled)
            if pk in begun and mend.new.reviewed:
                mend.kept["state to reviewed"] = "is being reviewed by several people"
            continue
        mend.labels = {
            name: label
            for name, label in mend.new.labels.items()
            if label != before.get(name, _NO_LABEL)
        }
        if pk in flagged:
            mend.kept["state to reviewed"] = "is flagged, and waits for an admin"
        elif pk in recalled:
            mend.kept["state to reviewed"] = "was recalled, and waits for a reviewer"
        else:
            mend.settles = mend.new.reviewed


def _compare_with_review(
    mend: Mend, unassessed: list[str], before: dict[str, Any], settled: dict[Any, list[Any]]
) -> None:
    pk = mend.stored["pk"]
    for name, label in mend.new.labels.items():
        answer = [label["state"], label.get("value", "")]
        if name in unassessed and mend.new.reviewed:
            mend.labels[name] = label
        elif name in unassessed:
            mend.kept[f"{name} label"] = "is reviewed, and takes labels only as reviewed ones"
        # A reviewer's change to what the file proposed is no news.
        elif label != before.get(name, _NO_LABEL) and answer != settled.get((pk, name), _NO_ANSWER):
            mend.kept[f"{name} label"] = REVIEWED


def _imported_proposals(pks: Sequence[int]) -> dict[int, dict[str, Any]]:
    imported = Proposal.objects.filter(record__in=pks, agent=_PRIVACY, model=Proposal.IMPORTED)
    rows = imported.order_by("pk").values_list("record", "content")
    return {pk: content or {} for pk, content in rows}


@on_mend
def follow_records(dataset: Dataset, mends: Sequence[Mend]) -> None:
    if any(each.new.labels for each in mends):
        versions.require_current(dataset)
    proposed = _imported_proposals([each.stored["pk"] for each in mends if each.labels])
    lines = (_line(dataset, each, proposed.get(each.stored["pk"], {})) for each in mends)
    insert(Change, (each for each in lines if each["new"]))
    waiting = [each for each in mends if each.review is None]
    _forget_outdated(waiting)
    _propose([each for each in waiting if each.labels and not each.settles], proposed)
    _reopen([each.stored["pk"] for each in waiting if each.labels or _looks_different(each)])
    for mend in waiting:
        if source_id := mend.changes.get("source_id"):
            Task.objects.filter(record=mend.stored["pk"]).update(source_id=source_id)
    _settle(dataset, [each for each in waiting if each.settles])
    for mend in mends:
        if mend.review is not None:
            _add_to_review(dataset, mend, mend.review["unassessed"])
    if any(each.labels and each.review is not None for each in mends):
        mend_queue(dataset)
    search.index([each.stored["pk"] for each in mends])


def _has_new_evidence(mend: Mend) -> bool:
    return mend.has_new_image or not TEXTS.isdisjoint(mend.changes)


def _utility(mend: Mend) -> dict[str, Any]:
    return {key: mend.changes[key] for key in ("question", "answers") if key in mend.changes}


def _looks_different(mend: Mend) -> bool:
    return _has_new_evidence(mend) or bool(_utility(mend))


def _line(dataset: Dataset, mend: Mend, proposed: dict[str, Any]) -> dict[str, Any]:
    """It says that there is an author, and never who."""
    stored, changes = mend.stored, mend.changes
    fields = {
        called: (stored[column], changes[column])
        for column, _, called in (*FIELDS, ("external_id", "", "id"))
        if column in changes
    }
    if changes.get("source_id", stored["source_id"]) != stored["source_id"]:
        fields["source"] = stored["source__name"], mend.new.row.source
    if mend.has_new_image:
        fields["image"] = stored["image__sha256"], mend.new.image.sha256
    if "author_hash" in changes:
        fields["author"] = ("recorded", "replaced") if stored["author_hash"] else ("", "recorded")
    for key, value in changes.get("metadata", {}).items():
        if value != stored["metadata"].get(key):
            fields[f"metadata: {key}"] = stored["metadata"].get(key), value
    old: dict[str, Any] = {}
    new: dict[str, Any] = {}
    if fields:
        old[Change.AS_IMPORTED] = {called: each[0] for called, each in fields.items()}
        new[Change.AS_IMPORTED] = {called: each[1] for called, each in fields.items()}
    if mend.labels and mend.review is None and not mend.settles:
        old[Change.AS_PROPOSED] = {name: proposed.get(name, _NO_LABEL) for name in mend.labels}
        new[Change.AS_PROPOSED] = mend.labels
    return {
        "record_id": stored["pk"],
        "action": Change.Action.MENDED.value,
        "old": old,
        "new": new,
        "reason": printable(mend.new.row.where)[-300:],
        "scheme_version": dataset.scheme_version,
    }


def _forget_outdated(mends: Sequence[Mend]) -> None:
    """An LLM is asked again about what it has not seen. A lab's own model cannot be."""
    repictured = [each.stored["pk"] for each in mends if each.has_new_image]
    outdated = {
        _PRIVACY: [each.stored["pk"] for each in mends if _has_new_evidence(each)],
        Proposal.Agent.UTILITY: repictured
        + [each.stored["pk"] for each in mends if _utility(each)],
    }
    for agent, pks in outdated.items():
        Reply.objects.filter(record__in=pks, agent=agent).delete()
        Proposal.objects.filter(record__in=pks, agent=agent).exclude(prompt_version="").delete()
        # A run that is asking about the record drops the answer, and takes the record up afresh.
        RunItem.objects.filter(record__in=pks, state=RunItem.State.OPEN).delete()
    _mark_proposed(outdated[_PRIVACY])
    Vote.objects.filter(record__in=repictured).delete()


def _propose(mends: Sequence[Mend], proposed: dict[int, dict[str, Any]]) -> None:
    labels = {
        each.stored["pk"]: proposed.get(each.stored["pk"], {}) | each.labels for each in mends
    }
    Proposal.objects.filter(record__in=labels, agent=_PRIVACY, model=Proposal.IMPORTED).delete()
    intake.propose(labels)
    _mark_proposed(list(labels))


def _mark_proposed(pks: Sequence[int]) -> None:
    usable = Proposal.objects.filter(record__in=pks, agent=_PRIVACY, content__isnull=False)
    Task.objects.filter(record__in=pks).update(proposed=False)
    Task.objects.filter(record__in=usable.values("record")).update(proposed=True)


def _reopen(pks: Sequence[int]) -> None:
    """A form that shows the old record can no longer be submitted: its task gives way to a new."""
    unfinished = (Claim.Outcome.OPEN, Claim.Outcome.DROPPED)
    begun = Claim.objects.filter(record__in=pks, outcome__in=unfinished, started_at__isnull=False)
    for task in Task.objects.filter(pk__in=begun.values("task"), state=Task.State.OPEN):
        _close([task.record_id])
        task.pk, task.holder, task.lease_until, task.preloaded = None, None, None, False
        task.priority -= 1
        task.save()


def _close(pks: Sequence[int]) -> None:
    tasks = Task.objects.filter(record__in=pks, state=Task.State.OPEN)
    tasks.update(state=Task.State.DONE, holder=None, lease_until=None)


def _settle(dataset: Dataset, mends: Sequence[Mend]) -> None:
    for mend in mends:
        after, row = mend.stored | mend.changes, mend.new.row
        mend.new.pk, row.question, row.answers = after["pk"], after["question"], after["answers"]
    _close([each.new.pk for each in mends])
    intake.inherit(dataset, [each.new for each in mends])


def _add_to_review(dataset: Dataset, mend: Mend, unassessed: list[str]) -> None:
    if not mend.labels and not _looks_different(mend):
        return
    mend.new.pk, left = mend.stored["pk"], [each for each in unassessed if each not in mend.labels]
    # The new version makes an open amendment stale.
    review = Review.objects.filter(record=mend.new.pk)
    review.update(version=F("version") + 1, unassessed=left, **_utility(mend))
    if mend.labels:
        Label.objects.filter(record=mend.new.pk, attribute__in=mend.labels).delete()
        Label.objects.bulk_create(intake.inherited(mend.new, mend.labels))
        insert(Change, [intake.first_change(dataset, mend.new.pk, mend.labels)])


@on_erase
def keep_out_earlier_states(erasure: Erasure) -> None:
    """The file as it was before it was mended must not bring a record back either."""
    add_tombstones(erasure.dataset, _earlier_digests(erasure.record_ids))


def _earlier_digests(pks: Sequence[int]) -> Iterator[str]:
    now = {"id": "external_id", "source": "source__name", "image": "image__sha256"}
    now |= {"caption": "caption", "question": "question"}
    lines = Change.objects.filter(record__in=pks, action=Change.Action.MENDED).order_by("-pk")
    states: dict[int, dict[str, Any]] = {}
    for pk, old, *values in lines.values_list(
        "record", "old", *(f"record__{each}" for each in now.values())
    ):
        changed = old.get(Change.AS_IMPORTED, {})
        state = states[pk] = (states.get(pk) or dict(zip(now, values, strict=True))) | changed
        yield identity.record_tombstone(state["source"], state["id"])
        yield identity.content_tombstone(state["image"], state["id"])
        caption, question = identity.plain(state["caption"]), identity.plain(state["question"])
        if caption or question:
            words = (caption, None if changed.get("caption") else question)
            yield identity.words_tombstone(state["image"], words)
