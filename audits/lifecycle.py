"""Start, change and delete an audit. `by` is the admin who acts, or None for the command line."""

from itertools import product

from django.db import IntegrityError, transaction

from annotations.rules import RULES_VERSION
from audits.models import SEATS, Audit, Item, Seat
from audits.planning import Plan
from curation.datasets import check_name
from curation.models import Dataset
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError


def find_audit(dataset: Dataset, name: str) -> Audit:
    if audit := dataset.audits.filter(name=name).first():
        return audit
    names = ", ".join(dataset.audits.order_by("name").values_list("name", flat=True))
    known = f"Its audits are: {names}." if names else "It has none yet."
    raise UserError(f"{dataset.name} has no audit named {name}. {known}")


def create_audit(name: str, plan: Plan, by: User | None = None) -> Audit:
    """Freeze the plan's sample."""
    if plan.dataset.audits.filter(name=check_name(name, "an audit")).exists():
        raise UserError(f"There is already an audit named {name}.", field="name", code="taken")
    if not plan.sample:
        raise UserError(
            "The sample is empty. Choose attributes that have reviewed labels, or review or "
            "import some first.",
            field="sample",
            code="empty",
        )
    try:
        with transaction.atomic():
            audit = Audit.objects.create(
                dataset=plan.dataset,
                name=name,
                seed=plan.seed,
                population=plan.population,
                target=plan.target,
                own_labels=plan.own_labels,
                rules_version=RULES_VERSION,
                created_by=by,
            )
            _lay_out_seats(audit, plan)
            log_access(by, audit.dataset_id, "started an audit", name)
    except IntegrityError:
        raise Conflict(
            "Just now the name was taken, or a sampled record was erased. Try again."
        ) from None
    return audit


@transaction.atomic
def allow_own_labels(audit: Audit, by: User | None) -> None:
    """For a team that turns out too small. There is no way back, as the report must say so."""
    if not audit.own_labels:
        audit.own_labels = True
        audit.save(update_fields=["own_labels"])
        audit.seats.update(writer=None)
        log_access(by, audit.dataset_id, "let people audit their own labels", audit.name)


@transaction.atomic
def set_closed(audit: Audit, closed: bool, by: User | None) -> None:
    if audit.closed != closed:
        audit.closed = closed
        audit.save(update_fields=["closed"])
        action = "closed an audit" if closed else "reopened an audit"
        log_access(by, audit.dataset_id, action, audit.name)


@transaction.atomic
def delete_audit(audit: Audit, by: User | None) -> None:
    """Only while it has no verdict, so that nobody can drop a result that they dislike."""
    if audit.seats.exclude(judged_at=None).exists():
        raise Conflict(
            f"{audit.name} has verdicts, so it stays on record. You can close it instead.",
            code="has_verdicts",
        )
    log_access(by, audit.dataset_id, "deleted an audit", audit.name)
    audit.delete()


def _lay_out_seats(audit: Audit, plan: Plan) -> None:
    """Seats are served in the order of their keys, which is the sample's."""
    items = Item.objects.bulk_create(
        (
            Item(
                audit=audit,
                record_id=each.record_id,
                attribute=each.attribute,
                label=each.label,
                basis=each.basis,
            )
            for each in plan.sample
        ),
        batch_size=1000,
    )
    pairs = list(zip(items, plan.sample, strict=True))
    writing = Item.writers.through
    writing.objects.bulk_create(
        (writing(item_id=item.pk, user_id=user) for item, each in pairs for user in each.writers),
        batch_size=1000,
    )
    Seat.objects.bulk_create(
        (
            Seat(
                audit_id=audit.pk,
                item_id=item.pk,
                number=number,
                writer_id=None if audit.own_labels else each.writer,
            )
            for (item, each), number in product(pairs, range(1, SEATS + 1))
        ),
        batch_size=1000,
    )
