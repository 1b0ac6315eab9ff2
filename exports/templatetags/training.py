"""What the release's page needs to offer training."""

from typing import Any

from django import template

from exports.models import Release, TrainingRun
from exports.training.services import runs_of, why_unsuitable

register = template.Library()


@register.simple_tag
def training_on(release: Release) -> dict[str, Any]:
    return {
        "methods": [
            (*each, why_unsuitable(release, each[0])) for each in TrainingRun.Method.choices
        ],
        "runs": runs_of(release.dataset).filter(release=release)[:8],
    }
