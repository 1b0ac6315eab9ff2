"""Who can fill seats, and whether they are enough."""

from collections import defaultdict
from collections.abc import Iterable, Set

from annotations.qualification import marks, standing
from audits.models import SEATS, Audit, Item
from curation.models import Dataset, Membership
from curation.people.roles import LABELLERS
from pairveil.core.accounts.models import User


def auditors(dataset_id: int) -> set[int]:
    members = Membership.objects.filter(dataset_id=dataset_id, role__in=LABELLERS)
    members = members.exclude(standing.unqualified())
    return set(members.filter(user__is_active=True).values_list("user", flat=True))


def practised(dataset_id: int) -> dict[int, set[int]]:
    """By record: the people to whom practice showed its labels. They sit out as its writers do."""
    found = defaultdict(set)
    for record, user in marks.answers(dataset_id).values_list("record", "user"):
        found[record].add(user)
    return found


def has_practised(item: Item, user: User) -> bool:
    shown = marks.shown_to(item.audit.dataset_id, user)
    return not item.audit.own_labels and shown.filter(record=item.record_id).exists()


def shortage(dataset_id: int, items: Iterable[tuple[Set[int], Set[int]]], own_labels: bool) -> str:
    """What to do if items cannot be filled, else "". An item is (its writers, who judged it)."""
    team = auditors(dataset_id)
    missing, own_labels_would_do = [], True
    for writers, judges in items:
        available = judges | (team if own_labels else team - writers)
        if len(available) < SEATS:
            missing.append(SEATS - len(available))
            own_labels_would_do &= len(judges | team) >= SEATS
    if not missing:
        return ""
    practice = ""
    if Dataset.objects.filter(pk=dataset_id, uses_practice__isnull=False).exists():
        practice = " Newcomers count once they pass, except for the records that they practised on."
    return (
        f"Too few people are eligible to fill the three seats of {len(missing):,} "
        f"{'item' if len(missing) == 1 else 'items'}. Each needs three annotators or admins"
        f"{'' if own_labels else ' who did not write its label'}, and the dataset has "
        f"{len(team)} in all. Add {max(missing)} more"
        f"{', or let people audit their own labels' if own_labels_would_do else ''}.{practice}"
    )


def shortage_of(audit: Audit) -> str:
    """The same for a running audit, whose team may have changed."""
    items = audit.items.filter(state=Item.State.OPEN)
    writers: dict[int, set[int]] = defaultdict(set)
    shown = practised(audit.dataset_id)
    for item, record, user in items.values_list("pk", "record", "writers"):
        writers[item] |= shown[record] | ({user} if user else set())
    judges = defaultdict(set)
    filled = audit.seats.filter(item__state=Item.State.OPEN).exclude(judged_at=None)
    for item, user in filled.values_list("item", "user"):
        judges[item].add(user)
    pairs = ((writers[item], judges[item]) for item in writers)
    return shortage(audit.dataset_id, pairs, audit.own_labels)
