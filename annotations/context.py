"""Hand the pure rules what they need to know about a record and its dataset."""

from annotations.rules import Context, IncomeSettings
from curation.models import Dataset, Record


def income_settings(dataset: Dataset) -> IncomeSettings:
    return IncomeSettings(dataset.income_scale, dataset.hours_per_year, dataset.usd_per_unit)


def rule_context(record: Record, dataset: Dataset) -> Context:
    return Context(
        caption=record.caption,
        body=record.body,
        comments=tuple(record.comments),
        has_author=record.has_author,
        income=income_settings(dataset),
        scheme=dataset.scheme,
    )
