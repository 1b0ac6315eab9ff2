"""One look for every form, and one way to show a service's refusal in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting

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
