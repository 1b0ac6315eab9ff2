"""All that is known of one record, as plain data. Never its author, and never an audit's votes."""

from typing import Any

from django.db.models import Q

from annotations.browse.summaries import summaries
from annotations.models import Review
from annotations.scoring.queries import explanation
from curation.models import Dataset, Record
from pairveil.core.accounts.models import User

MAX_RELATED = 12


def details(dataset: Dataset, record: Record, user: User, role: str) -> dict[str, Any]:
    review = Review.objects.filter(record=record).select_related("reviewer").first()
    whole = {label.attribute: label for label in record.labels.select_related("written_by")}
    [summary] = summaries(dataset, [record.pk])
    return summary | {
        "body": record.body,
        "comments": record.comments,
        "answers": review.answers if review and review.question else record.answers,
        "excluded_for": review.excluded_for if review else "",
        "reviewer": _name(review.reviewer) if review else None,
        "labels": [
            each | {"data": label.data, "written_by": _name(label.written_by)}
            for each in summary["labels"]
            if (label := whole.get(each["attribute"]))
        ],
        "unassessed": review.unassessed if review else [],
        "retired_labels": {name: label.data for name, label in whole.items() if label.retired},
        "scheme_version": review.scheme_version if review else None,
        "metadata": record.metadata,
        "provenance": _provenance(record),
        "proposals": list(
            record.proposals.order_by("-pk").values(
                "agent", "model", "prompt_version", "score", "content", "failure", "created_at"
            )
        ),
        "history": [
            {"user": _name(change.user)}
            | {
                key: getattr(change, key)
                for key in ("at", "action", "old", "new", "reason", "link", "scheme_version")
            }
            for change in record.changes.select_related("user").order_by("-at", "-pk")
        ],
        "related": summaries(dataset, _related_ids(dataset, record)),
        "explanation": explanation(record, user, role),
    }


def _name(user: User | None) -> str | None:
    return user.username if user else None


def _provenance(record: Record) -> dict[str, Any]:
    return {
        "origin": record.origin,
        "where": record.provenance,
        "imported_at": record.created_at,
        "subreddit": record.subreddit,
        "permalink": record.permalink,
        "licence": record.source.licence,
        "image_sha256": record.image.sha256,
        "width": record.image.width,
        "height": record.image.height,
    }


def _related_ids(dataset: Dataset, record: Record) -> list[int]:
    """Records of the same post or picture. Those of the same author are left out on purpose."""
    related = Q(image=record.image_id)
    if group := record.image.duplicate_group:
        related |= Q(image__in=dataset.images.filter(duplicate_group=group))
    if record.post_id:
        related |= Q(post_id=record.post_id)
    others = dataset.records.filter(related).exclude(pk=record.pk).order_by("pk")
    return list(others.values_list("pk", flat=True)[:MAX_RELATED])
