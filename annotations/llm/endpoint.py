"""The OpenAI-compatible server that the settings name. There is no default."""

import ipaddress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from annotations.llm.troubles import trouble_from
from pairveil.errors import UserError

NO_ENDPOINT = (
    "No LLM endpoint is set. Set OPENAI_BASE_URL and PAIRVEIL_LLM_MODEL, and OPENAI_API_KEY if "
    "the server wants one. Review works without proposals, from a blank form."
)
CHECK_SECONDS = 10


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        """Safe to show: a URL may carry a password."""
        return urlsplit(self.url).netloc.rpartition("@")[2][:300]

    @property
    def is_local(self) -> bool:
        """Loopback only. Another name may lead anywhere, whatever it resolves to today."""
        name = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    def connect(self, timeout: float) -> Any:
        import openai

        # A proxy or a redirect would take records to a host that nobody allowed.
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not self.is_local)
        return openai.OpenAI(
            base_url=self.url,
            api_key=self.key or "none",
            max_retries=0,
            timeout=timeout,
            http_client=transport,
        )


def current_endpoint() -> Endpoint:
    """Raises a UserError that says what to set."""
    url, model, key = settings.LLM_BASE_URL, settings.LLM_MODEL, settings.LLM_API_KEY
    if not url:
        raise UserError(NO_ENDPOINT, code="no_endpoint")
    if not _is_address(url):
        raise UserError("OPENAI_BASE_URL must look like http://127.0.0.1:8080/v1")
    if not 0 < len(model) <= 200:
        raise UserError("Set PAIRVEIL_LLM_MODEL to the name of a model that reads images.")
    if not (key.isascii() and key.isprintable()):
        raise UserError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
    return Endpoint(url.rstrip("/").removesuffix("/chat/completions"), model, key)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return False
    return is_web and bool(parts.hostname) and url.isprintable() and not {" ", "\\"} & set(url)


def check_endpoint() -> str:
    """One line on a working endpoint, or "" if none is set. Sends no record and costs nothing."""
    if not settings.LLM_BASE_URL:
        return ""
    import openai

    endpoint = current_endpoint()
    where = "this machine" if endpoint.is_local else "not this machine: sources must be allowed"
    summary = f"{endpoint.model} at {endpoint.host} ({where})"
    try:
        with endpoint.connect(CHECK_SECONDS) as client:
            listing = client.models.with_raw_response.list().http_response.json()
        names = [str(entry["id"]) for entry in listing["data"]]
    except (openai.NotFoundError, ValueError, LookupError, TypeError):
        return f"{summary}; it lists no models, so check that the address ends in /v1"
    except openai.APIError as error:
        raise UserError(trouble_from(error).reason) from None
    if endpoint.model in names or not names:
        return summary
    return f"{summary}; it does not list that model, but has {', '.join(names[:5])}"
