"""One look for every form, and one way to show a service's refusal in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm, FileField, ValidationError
from django.forms.renderers import TemplatesSetting

from pairveil.core.api import MAX_BODY_BYTES
from pairveil.core.errors import UserError


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Put a UserError beside its field, so that the page keeps what was typed."""
    try:
        yield
    except UserError as error:
        for field, _, message in error.problems:
            form.add_error(field if field in form.fields else None, message)


class SmallFileField(FileField):
    """An optional upload, cleaned to its bytes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def clean(self, data: Any, initial: Any = None) -> bytes | None:
        upload = super().clean(data, initial)
        if upload and upload.size > MAX_BODY_BYTES:
            raise ValidationError(f"The file is over {MAX_BODY_BYTES:,} bytes.")
        return upload.read() if upload else None
