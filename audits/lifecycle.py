"""Start, change and delete an audit. `by` is the admin who acts, or None for the command line."""

from django.db import IntegrityError, transaction

from annotations.rules import RULES_VERSION
from audits.models import SEATS, Audit, Item, Seat
from audits.planning import Plan
from curation.datasets import check_name
from curation.models import Dataset
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError

BATCH = 1000


def find_audit(dataset: Dataset, name: str) -> Audit:
    if audit := dataset.audits.filter(name=name).first():
        return audit
    names = ", ".join(dataset.audits.order_by("name").values_list("name", flat=True))
    known = f"Its audits are: {names}." if names else "It has none yet."
    raise UserError(f"{dataset.name} has no audit named {name}. {known}")


def create_audit(name: str, plan: Plan, by: User | None = None) -> Audit:
    """Freeze the plan's sample."""
    if plan.dataset.audits.filter(name__iexact=check_name(name, "an audit")).exists():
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
                empty_population={
                    name: {key: row[key] for key in ("empty", "annotations")}
                    for name, row in plan.empty.items()
                },
                target=plan.target,
                own_labels=plan.own_labels,
                rules_version=RULES_VERSION,
                created_by=by,
            )
            _create_items(audit, plan)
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


def _create_items(audit: Audit, plan: Plan) -> None:
    """Seats are served in the order of their keys, which is the sample's."""
    items, writers, seats = [], [], []
    for each in plan.sample:
        item = Item(
            audit=audit,
            record_id=each.record_id,
            attribute=each.attribute,
            label=each.label,
            basis=each.basis,
        )
        items.append(item)
        writers += [Item.writers.through(item=item, user_id=user) for user in each.writers]
        writer = None if audit.own_labels else each.writer
        seats += [
            Seat(audit=audit, item=item, number=n + 1, writer_id=writer) for n in range(SEATS)
        ]
    Item.objects.bulk_create(items, BATCH)
    Item.writers.through.objects.bulk_create(writers, BATCH)
    Seat.objects.bulk_create(seats, BATCH)
