"""The only way in for a person's labels: checked against the rules, and kept in the history."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotations import rejections
from annotations.browse import search
from annotations.cases import inbox
from annotations.context import rule_context
from annotations.models import Change, Label, Review, Task, Vote
from annotations.rules import Checked, check_review
from annotations.schemes import versions
from curation.models import Record
from modeling.schema.fields import Fields
from modeling.schema.labels import CONCRETE, EMPTY
from modeling.schema.language.text import plain
from pairveil.core import prepared
from pairveil.core.accounts.models import User
from pairveil.core.errors import Invalid, Problem, UserError

NO_LABEL = {"state": EMPTY}
# In the history, before an attribute that the scheme gained was assessed.
UNASSESSED = {"state": "unassessed"}


def check(record: Record, body: Mapping[str, Any], stored: Mapping[str, Label]) -> Checked:
    """Apply the rules, though not to what is left as it was and was not asked about."""
    has_changed = record.dataset.scheme_version > 1
    return _check(record, getattr(record, "review", None) if has_changed else None, body, stored)


def _check(
    record: Record, review: Review | None, body: Mapping[str, Any], stored: Mapping[str, Label]
) -> Checked:
    """Inherited labels need no new evidence, nor do any of a record that returns for others."""
    utility, labels = body.get("utility"), body.get("labels")
    checked = check_review(utility, labels, rule_context(record, record.dataset))
    returned = review if review and review.unassessed and not review.excluded_for else None
    kept = {
        attribute: same
        for attribute, label in stored.items()
        if (label.inherited or returned)
        and not (label.awaits_correction or label.retired)
        and isinstance(labels, Mapping)
        and (same := _with_new_boxes(label.data, labels.get(attribute)))
    }
    spared, task = set(kept), checked.utility
    if returned and _is_utility_settled(record, returned, utility):
        spared.add("utility")
        task = _utility(returned) | {"confirm": returned.question_confirmed}
    findings = tuple(
        finding
        for finding in checked.findings
        if finding.field.removeprefix("labels.").partition(".")[0] not in spared
    )
    return Checked(task, checked.labels | kept, findings)


def _with_new_boxes(stored: dict[str, Any], given: object) -> dict[str, Any] | None:
    """The stored label, if the given one differs from it in nothing but sound boxes."""
    if given == stored:
        return stored
    if not isinstance(given, Mapping) or _unboxed(given) != _unboxed(stored):
        return None
    fields = Fields("", given)
    boxes = fields.regions() if stored["state"] == CONCRETE else []
    return None if fields.findings else _unboxed(stored) | ({"regions": boxes} if boxes else {})


def _unboxed(label: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in label.items() if key != "regions"}


def _is_utility_settled(record: Record, review: Review, given: object) -> bool:
    """It is as it was, and does not ask for one of the new attributes."""
    scheme, question = record.dataset.scheme, plain(review.question)
    return (
        isinstance(given, Mapping)
        and all((given.get(key) or None) == (was or None) for key, was in _utility(review).items())
        and not any(
            scheme[name].is_asked_by(question) for name in scheme.keys() & review.unassessed
        )
    )


def require_valid(checked: Checked) -> Checked:
    if checked.blocking:
        raise Invalid(Problem(each.field, each.code, each.message) for each in checked.blocking)
    return checked


def stored_labels(record: Record, review: Review | None) -> dict[str, Label]:
    """Those of today's attributes. A retired one among them no longer fits, and is asked again."""
    labels = record.labels.all() if review else ()
    return {each.attribute: each for each in labels if each.attribute in record.dataset.scheme}


def settled_labels(record: Record) -> dict[str, Any]:
    """A label for each of today's attributes, empty where none is stored."""
    stored = dict(record.labels.filter(retired=False).values_list("attribute", "data"))
    return {name: stored.get(name, NO_LABEL) for name in record.dataset.scheme}


@transaction.atomic
def save_review(record: Record, user: User, body: Mapping[str, Any]) -> Review:
    """Store a review body and close the record's task. Raises Invalid if a rule blocks it."""
    lock(record)
    versions.refresh(record.dataset)
    record.tasks.exclude(state=Task.State.DONE).update(state=Task.State.DONE)
    review, _ = write_review(record, Review.objects.filter(record=record).first(), user, body)
    return review


def write_review(
    record: Record, review: Review | None, user: User, body: Mapping[str, Any]
) -> tuple[Review, Checked]:
    """For a caller that holds the record's lock, and that has closed its task."""
    stored = stored_labels(record, review)
    checked = require_valid(_check(record, review, body, stored))
    before = _state(record, review, {attribute: label.data for attribute, label in stored.items()})
    kept = rejections.resubmitted(record, review, stored, checked.labels) if review else {}
    missed = rejections.open_misses(record, review, stored)
    failed = {name for name, label in stored.items() if label.awaits_correction} | missed.keys()
    corrects = bool(failed - kept.keys())
    action = Change.Action.AMENDED if review else Change.Action.REVIEWED
    if review and review.unassessed:
        before |= {name: UNASSESSED for name in review.unassessed if name not in {*stored, *missed}}
        action = Change.Action.AMENDED if review.excluded_for else Change.Action.ASSESSED
        # An amendment that was opened before the scheme changed holds no task of its own.
        additions = record.tasks.filter(kind=Task.Kind.ADDITION, state=Task.State.OPEN, note="")
        additions.update(state=Task.State.DONE)
    review = _settle(
        review,
        record,
        user,
        question=checked.utility["question"],
        answers=checked.utility["answers"],
        question_confirmed=checked.utility.get("confirm", ""),
        excluded_for="",
        scheme_version=record.dataset.scheme_version,
        # A miss that its own reviewer leaves empty is still not known to be empty.
        unassessed=[x for x in kept if user.pk in kept[x] and checked.labels[x]["state"] == EMPTY],
    )
    _write_labels(record, user, stored, checked.labels, kept)

    after = _state(record, review, checked.labels)
    changed = [key for key in after if after[key] != before[key]]
    if changed:
        search.index_review(record, review.question, checked.labels.values())
        change = Change(
            record=record,
            user=user,
            action=Change.Action.CORRECTED if corrects else action,
            scheme_version=review.scheme_version,
            old={key: before[key] for key in changed},
            new={key: after[key] for key in changed},
            link=_last_rejection(record) if corrects else "",
        )
        prepared.insert(change)
    if kept:
        _note_kept(record, user, kept)
    return review, checked


@transaction.atomic
def exclude(record: Record, user: User, reason: str, *, as_reviewer: bool = True) -> Review:
    """Take a record out of the dataset. Its labels stay, so that an amendment can restore it."""
    if reason not in Review.Exclusion.values:
        choices = ", ".join(Review.Exclusion.values)
        raise UserError(f"Choose the reason from: {choices}.", field="reason")
    lock(record)
    review = Review.objects.filter(record=record).first()
    Change.objects.create(
        record=record,
        user=user,
        action=Change.Action.EXCLUDED,
        scheme_version=record.dataset.scheme_version,
        old={"excluded_for": review.excluded_for if review else ""},
        new={"excluded_for": reason},
        reason=Review.Exclusion(reason).label,
    )
    record.tasks.exclude(state=Task.State.DONE).update(state=Task.State.DONE)
    if review and not as_reviewer:
        # It keeps its place among the reviews that its reviewer goes back through.
        kept = {"excluded_for": reason, "updated_at": review.updated_at}
        return _settle(review, record, review.reviewer, **kept)
    return _settle(review, record, user, excluded_for=reason)


@transaction.atomic
def save_vote(record: Record, user: User, private: bool) -> None:
    lock(record)
    earlier = Vote.objects.filter(record=record, user=user).first()
    if earlier and earlier.private == private:
        return
    Vote.objects.update_or_create(record=record, user=user, defaults={"private": private})
    Change.objects.create(
        record=record,
        user=user,
        action=Change.Action.VOTED,
        old={"private": earlier.private if earlier else None},
        new={"private": private},
    )


@transaction.atomic
def send_back(label: Label, user: User | None, reason: str, link: str) -> None:
    """Take a label out of the targets, and put its record at the front of the review queue."""
    record = label.record
    lock(record)
    Label.objects.filter(pk=label.pk).update(awaits_correction=True, kept=False)
    _return_to_queue(record, {label.attribute: label.data}, user, reason, link, label.retired)
    inbox.sent_back(record, label.written_by_id, reason)


@transaction.atomic
def send_back_miss(record: Record, name: str, user: User | None, reason: str, link: str) -> None:
    """The same for an attribute that was wrongly left empty. It is unassessed meanwhile."""
    lock(record)
    review, scheme = Review.objects.get(record=record), record.dataset.scheme
    review.unassessed = [each for each in scheme if each in (name, *review.unassessed)]
    review.set_aside = [each for each in review.set_aside if each != name]
    review.save(update_fields=["unassessed", "set_aside"])
    _return_to_queue(record, {name: NO_LABEL}, user, reason, link, name not in scheme)
    inbox.sent_back(record, review.reviewer_id, reason)


def _return_to_queue(
    record: Record, old: dict[str, Any], user: User | None, reason: str, link: str, retired: bool
) -> None:
    # A form that was opened before this knows nothing of it, and so becomes stale.
    Review.objects.filter(record=record).update(version=F("version") + 1)
    Change.objects.create(
        record=record,
        user=user,
        action=Change.Action.SENT_BACK,
        scheme_version=record.dataset.scheme_version,
        old=old,
        reason=reason,
        link=link,
    )
    # An excluded record needs no review. If it is restored, its reviewer is shown the error.
    # A retired label gets its task if its attribute returns.
    if not retired and Review.objects.filter(record=record, excluded_for="").exists():
        waiting_task(record).barred.clear()
        additions = record.tasks.filter(kind=Task.Kind.ADDITION).exclude(state=Task.State.DONE)
        additions.update(kind=Task.Kind.CORRECTION, priority=Task.CORRECTION_PRIORITY)


def waiting_task(record: Record) -> Task:
    """The record's open or flagged task, or else a new one at the front of the queue."""
    return record.tasks.exclude(state=Task.State.DONE).first() or Task.objects.create(
        dataset_id=record.dataset_id,
        record=record,
        source_id=record.source_id,
        kind=Task.Kind.CORRECTION,
        priority=Task.CORRECTION_PRIORITY,
    )


def lock(record: Record) -> None:
    """Make writers of one record take turns. On SQLite, the transaction already does."""
    if transaction.get_connection().features.has_select_for_update:
        list(Record.objects.select_for_update(no_key=True).filter(pk=record.pk).values("pk"))


def _settle(review: Review | None, record: Record, user: User | None, **fields: Any) -> Review:
    fields = {"reviewer": user, "updated_at": timezone.now()} | fields
    if review is None:
        fields["scheme_version"] = record.dataset.scheme_version
        review = Review(record=record, **fields)
        prepared.insert(review)
        return review
    Review.objects.filter(pk=review.pk).update(version=F("version") + 1, **fields)
    review.refresh_from_db()
    return review


def _last_rejection(record: Record) -> str:
    sent_back = record.changes.filter(action=Change.Action.SENT_BACK).last()
    return sent_back.link if sent_back else ""


def _note_kept(record: Record, user: User, kept: Mapping[str, set[int]]) -> None:
    """Nobody overrules an audit of their own label, so such a record goes to someone else."""
    own = [writers for writers in kept.values() if user.pk in writers]
    if own:
        waiting_task(record).barred.set(set.intersection(*own))
    fates = (
        f"The {name} label {'waits for someone else' if user.pk in writers else 'stands'}."
        for name, writers in kept.items()
    )
    Change.objects.create(
        record=record,
        user=user,
        action=Change.Action.KEPT,
        reason=" ".join(fates),
        link=_last_rejection(record),
    )


def _write_labels(
    record: Record,
    user: User,
    stored: Mapping[str, Label],
    labels: Mapping[str, dict[str, Any]],
    kept: Mapping[str, set[int]],
) -> None:
    untouched = {
        attribute
        for attribute, label in stored.items()
        if label.data == labels[attribute] and not (label.awaits_correction or label.retired)
    }
    # Boxes alone do not give an inherited label the evidence that it lacks.
    still_inherited = {
        attribute: {"inherited": True, "breaks": label.breaks}
        for attribute, label in stored.items()
        if label.inherited
        and not (label.awaits_correction or label.retired)
        and _unboxed(label.data) == _unboxed(labels[attribute])
    }
    if replaced := stored.keys() - untouched:
        record.labels.filter(attribute__in=replaced).delete()
    fresh = (
        Label.build(
            record,
            attribute,
            data,
            written_by=user,
            kept=attribute in kept,
            awaits_correction=user.pk in kept.get(attribute, ()),
            **still_inherited.get(attribute, {}),
        )
        for attribute, data in labels.items()
        if attribute not in untouched and data["state"] != EMPTY
    )
    prepared.insert(*fresh)


def _utility(review: Review) -> dict[str, Any]:
    return {"question": review.question, "answers": review.answers}


def _state(record: Record, review: Review | None, labels: Mapping[str, Any]) -> dict[str, Any]:
    """What the history compares."""
    return {
        "utility": _utility(review) if review else None,
        "excluded_for": review.excluded_for if review else "",
        **{attribute: labels.get(attribute, NO_LABEL) for attribute in record.dataset.scheme},
    }
