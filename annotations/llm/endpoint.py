"""The OpenAI-compatible server that the settings name. There is no default."""

from contextlib import closing

from django.conf import settings

from modeling.chat.client import Client
from modeling.chat.endpoint import Endpoint
from modeling.chat.refusals import Refusal
from modeling.errors import ModelingError
from pairveil.core.errors import UserError

NO_ENDPOINT = (
    "No LLM endpoint is set. Set OPENAI_BASE_URL and PAIRVEIL_LLM_MODEL, and OPENAI_API_KEY if "
    "the server wants one. Review works without proposals, from a blank form."
)
CHECK_SECONDS = 10


def current_endpoint() -> Endpoint:
    """Raises a UserError that says what to set."""
    if not settings.LLM_BASE_URL:
        raise UserError(NO_ENDPOINT, code="no_endpoint")
    try:
        endpoint = Endpoint(settings.LLM_BASE_URL, settings.LLM_MODEL, settings.LLM_API_KEY)
    except ModelingError as error:
        raise UserError(str(error)) from None
    if not 0 < len(endpoint.model) <= 200:
        raise UserError("Set PAIRVEIL_LLM_MODEL to the name of a model that reads images.")
    return endpoint


def check_endpoint() -> str:
    """One line on a working endpoint, or "" if none is set. Sends no record and costs nothing."""
    if not settings.LLM_BASE_URL:
        return ""
    endpoint = current_endpoint()
    where = "this machine" if endpoint.is_local else "not this machine: sources must be allowed"
    summary = f"{endpoint.model} at {endpoint.host} ({where})"
    with closing(Client(endpoint, CHECK_SECONDS)) as client:
        names = client.models()
    if isinstance(names, Refusal):
        raise UserError(names.reason)
    if not names:
        return f"{summary}; it lists no models, so check that the address ends in /v1"
    if endpoint.model in names:
        return summary
    return f"{summary}; it does not list that model, but has {', '.join(names[:5])}"
