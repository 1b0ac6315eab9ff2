"""What a manifest says of its release, beside the figures that are counted from the lines."""

from typing import Any

from annotations.independent import measuring
from annotations.rules import RULES_VERSION
from audits.report import audit_report
from curation.models import Dataset, Source
from exports.models import Release
from modeling.release import FORMAT_VERSION
from modeling.schema.scheme import PAPER, Scheme
from pairveil import __version__


def public_sources(dataset_id: int) -> set[str]:
    """The names of the sources that a public release made now would not coarsen."""
    marked = Source.objects.filter(dataset=dataset_id, is_public=True, is_reddit=False)
    return set(marked.values_list("name", flat=True))


def describe_scheme(scheme: Scheme, version: int) -> dict[str, Any]:
    """A reader of format 1 takes every release to have the paper's attributes, all assessed."""
    described = scheme.as_dict()
    is_the_papers = described["attributes"] == PAPER.as_dict()["attributes"]
    return {
        "format_version": 1 if is_the_papers else FORMAT_VERSION,
        "attributes": list(scheme),
        "scheme": described,
        "scheme_version": version,
    }


def describe(release: Release, dataset: Dataset, source_names: set[str]) -> dict[str, Any]:
    sources = sorted(dataset.sources.filter(name__in=source_names), key=lambda each: each.name)
    public = public_sources(dataset.pk)
    return {
        **describe_scheme(dataset.scheme, dataset.scheme_version),
        "name": release.name,
        "dataset": dataset.name,
        "description": dataset.description,
        "profile": release.profile,
        "created_at": release.created_at.isoformat(timespec="seconds"),
        "pairveil_version": __version__,
        "rules_version": RULES_VERSION,
        "income_scale": dataset.income_scale,
        "synthetic": dataset.synthetic,
        "options": dict(sorted(release.options.items())),
        "sources": [
            {
                "name": each.name,
                "is_reddit": each.is_reddit,
                "is_public": each.name in public,
                "licence": each.licence,
            }
            for each in sources
        ],
        "remote_llm_sources": [each.name for each in sources if each.allow_remote_llm],
        "audits": [audit_report(each) | {"auditors": []} for each in dataset.audits.order_by("pk")],
        "agreement": measuring.without_names(measuring.agreement(dataset)),
        "counts": {
            "erased": 0,
            "private_missing_images": sum(each.private_missing_images for each in sources),
        },
    }
