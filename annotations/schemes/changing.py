"""The only way to change a dataset's scheme: one transaction, in which no label is deleted."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection, models, transaction
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from annotations.browse import search
from annotations.dataset_settings import is_scale_fixed
from annotations.models import Change, Claim, Flag, Label, Proposal, Review, SchemeVersion, Task
from annotations.schemes import versions
from annotations.schemes.differences import Renames
from annotations.schemes.planning import RETIRED, SENT_BACK, Plan, touches_in_words
from annotations.schemes.sources import Chosen
from curation.datasets import create_dataset
from curation.importing.bulk import insert
from curation.models import Dataset
from modeling.schema.scheme import Scheme
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

BATCH = 2000


def set_scheme(
    dataset: Dataset,
    scheme: Scheme,
    by: User | None = None,
    *,
    renames: Renames | None = None,
    income_scale: str = "",
    based_on: int | None = None,
    confirmed: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Make a version, unless nothing differs. `based_on` is the one that the caller edited.

    `income_scale` is a preset's, and is taken unless stored incomes have fixed the scale.
    """
    if dry_run:
        return _result(_plan(dataset, scheme, renames or {}, income_scale, based_on)[0], False)
    with transaction.atomic():
        _lock(dataset)
        plan, scale = _plan(dataset, scheme, renames or {}, income_scale, based_on)
        if plan.needs_confirming and not confirmed:
            touches = " ".join(touches_in_words(plan.touches))
            raise Conflict(
                "This merges labels or sends them back to review, so nothing was changed. "
                f"{touches} Confirm to go on.",
                field="confirm",
                code="unconfirmed",
                flag="--yes",
            )
        result = _result(plan, bool(plan.changes))
        if plan.changes:
            dataset.income_scale = scale
            _carry_out(plan, by)
    return result | {"version": dataset.scheme_version}


@transaction.atomic
def start_dataset(name: str, description: str, admin: User, chosen: Chosen | None) -> Dataset:
    """What is chosen becomes its first version."""
    dataset = create_dataset(name, description, admin)
    if chosen:
        dataset.scheme_json = json.dumps(chosen.scheme.as_dict())
        dataset.income_scale = chosen.income_scale or dataset.income_scale
        dataset.save()
    return dataset


def _lock(dataset: Dataset) -> None:
    """Imports wait for the dataset's lock, and reviews for their record's."""
    dataset.lock()
    if connection.features.has_select_for_update:
        list(dataset.records.select_for_update(no_key=True).order_by("pk").values_list("pk"))


def _plan(
    dataset: Dataset, scheme: Scheme, renames: Renames, scale: str, based_on: int | None
) -> tuple[Plan, str]:
    versions.refresh(dataset)
    if based_on not in (None, dataset.scheme_version) and scheme != dataset.scheme:
        later = versions.stored(dataset).filter(number__gt=based_on)
        changes = [line for each in later for line in each.changes]
        stale = f"You edited version {based_on}, and the scheme is now at {dataset.scheme_version}."
        raise Conflict(" ".join([stale, *changes]), field="version", code="scheme_changed")
    plan = Plan(dataset, scheme, renames)
    if not plan.changes or scale in ("", dataset.income_scale):
        return plan, dataset.income_scale
    if is_scale_fixed(dataset, scale):
        plan.changes.append("The income scale stays as it is, since incomes are stored on it.")
        return plan, dataset.income_scale
    plan.changes.append(f"The income scale now has {scale} classes.")
    return plan, scale


def _result(plan: Plan, changed: bool) -> dict[str, Any]:
    return {
        "version": plan.dataset.scheme_version,
        "changed": changed,
        "changes": plan.changes,
        "touches": plan.touches,
        "needs_confirming": plan.needs_confirming,
    }


def add_version(
    dataset: Dataset,
    by: User | None,
    changes: list[str],
    scheme: Scheme | None = None,
    renames: Renames | None = None,
) -> None:
    """For a caller that holds the dataset's lock. Without `scheme`, the present one stays."""
    if dataset.scheme_version == 1:
        versions.every_version(dataset)[0].save()
    dataset.scheme_json = json.dumps((scheme or dataset.scheme).as_dict())
    dataset.scheme_version += 1
    dataset.save(update_fields=["scheme_json", "scheme_version", "income_scale"])
    SchemeVersion.objects.create(
        dataset=dataset,
        number=dataset.scheme_version,
        scheme_json=dataset.scheme_json,
        user=by,
        changes=changes,
        renames=renames or {},
    )


def _carry_out(plan: Plan, by: User | None) -> None:
    dataset = plan.dataset
    add_version(dataset, by, plan.changes, plan.new, plan.renames)
    _move_labels(plan)
    # A review's own version stays, since a reviewer's draft is kept by it.
    _update(Review, ["unassessed", "set_aside"], plan.reviews)
    _update(Claim, ["planted"], plan.checks)
    if plan.renames:
        _update(Proposal, ["content"], plan.proposals)
        _rename_in_figures(plan)
    if plan.reviews or plan.moves:
        mend_queue(dataset)
    log_access(by, dataset.pk, "changed the scheme", f"version {dataset.scheme_version}")


def _move_labels(plan: Plan) -> None:
    number = plan.dataset.scheme_version
    link = reverse("schemes:version", args=[plan.dataset.name, number])
    rows, reworded = [], set()
    history: dict[int, dict[str, Any]] = {}
    for label, fate, name, data, words in plan.moves:
        row = {"pk": label.pk, "attribute": name, "data": data, "value": data.get("value", "")}
        rows.append(row | {"retired": fate in (RETIRED, SENT_BACK)})
        if (rows[-1]["value"], rows[-1]["retired"]) != (label.value, label.retired):
            reworded.add(label.record_id)
        entry = history.setdefault(label.record_id, {"old": {}, "new": {}, "reason": ""})
        entry["reason"] = f"{entry['reason']} The {label.attribute} label {words}.".lstrip()
        if (name, data) != (label.attribute, label.data):
            entry["old"][label.attribute], entry["new"][name] = label.data, data
    _update(Label, ["attribute", "data", "value", "retired"], rows)
    # With no user, so that an admin does not become the writer of every label.
    common = {"action": Change.Action.CARRIED.value, "scheme_version": number, "link": link}
    insert(Change, ({"record_id": pk, **common, **entry} for pk, entry in history.items()))
    records = sorted(reworded)
    for start in range(0, len(records), BATCH):
        search.index(records[start : start + BATCH])


def _rename_in_figures(plan: Plan) -> None:
    """So that the figures on review quality go on under the new name."""
    names = {was: name for was, name in plan.names.items() if was != name}
    for was, name in names.items():
        Flag.objects.filter(record__dataset=plan.dataset, planted=was).update(planted=name)
    judged = Claim.objects.filter(dataset=plan.dataset, verdicts__has_any_keys=list(names))
    rows = judged.values_list("pk", "verdicts") if names else ()
    _update(
        Claim, ["verdicts"], [{"pk": pk, "verdicts": plan.carried(each or {})} for pk, each in rows]
    )


def mend_queue(dataset: Dataset) -> None:
    """Give a task to each reviewed record that needs one now, and end those that none needs."""
    failed = Label.objects.filter(record=OuterRef("pk"), awaits_correction=True, retired=False)
    reviews = Review.objects.filter(record__dataset=dataset, excluded_for="")
    waiting = reviews.annotate(failed=Exists(failed)).filter(Q(failed=True) | ~Q(unassessed=[]))
    dataset.tasks.filter(state=Task.State.OPEN, note="").exclude(kind=Task.Kind.FIRST).exclude(
        record__in=waiting.values("pk")
    ).update(state=Task.State.DONE)
    unfinished = Task.objects.filter(record=OuterRef("pk")).exclude(state=Task.State.DONE)
    rows = waiting.filter(~Exists(unfinished)).order_by("pk")
    insert(
        Task,
        (
            {
                "dataset_id": dataset.pk,
                "record_id": pk,
                "source_id": source,
                "kind": (Task.Kind.CORRECTION if has_failed else Task.Kind.ADDITION).value,
                "priority": Task.CORRECTION_PRIORITY if has_failed else 0,
            }
            for pk, source, has_failed in rows.values_list("pk", "record__source", "failed")
        ),
    )


def _update(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    """One prepared statement. `bulk_update` builds a CASE for each value, which is far slower."""
    quoted, meta = connection.ops.quote_name, model._meta
    settings = ", ".join(f"{quoted(column)} = %s" for column in columns)
    where = f"{quoted(str(meta.pk.column))} = %s"
    values = [
        [
            json.dumps(each) if isinstance(each, dict | list) else each
            for each in map(row.get, (*columns, "pk"))
        ]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quoted(meta.db_table)} SET {settings} WHERE {where}", values)
