"""A model at an address, and whether what is sent to it stays on this machine."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from modeling.errors import ModelingError

# Ollama on loopback hands a model with such a name to its cloud.
_CLOUD_MODEL = re.compile(r"[:-]cloud(?::|\s*$)", re.IGNORECASE)


def _declared_a_proxy() -> bool:
    """Anything but a plain no counts as yes, so that a typing slip withholds records."""
    word = os.environ.get("PAIRVEIL_LLM_REMOTE", "").strip().lower()
    return word not in ("", "0", "false", "no", "off")


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    is_proxy: bool = field(default_factory=_declared_a_proxy)

    def __post_init__(self) -> None:
        if not is_address(self.url):
            raise ModelingError(
                "The endpoint's address (OPENAI_BASE_URL) must look like http://127.0.0.1:8080/v1"
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelingError("OPENAI_API_KEY holds a character that no key has. Copy it again.")

    @property
    def host(self) -> str:
        """Safe to show, as a URL may carry a password.

        A run stores this, so a worker that was not told of the proxy counts as set to another host.
        """
        host = urlsplit(self.url).netloc.rpartition("@")[2][:290]
        return f"{host} (proxy)" if self.is_proxy and self.is_loopback else host

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)

    @property
    def why_remote(self) -> str:
        """How records would leave this machine, or "" if they would not."""
        if not self.is_loopback:
            return f"{self.host} is not this machine"
        if self.is_proxy:
            return f"{self.host} passes requests on to another machine"
        return f"{self.model} runs in Ollama's cloud" if _CLOUD_MODEL.search(self.model) else ""

    @property
    def is_local(self) -> bool:
        """If not, a source may be sent only once an admin has allowed it."""
        return not self.why_remote


def is_loopback(url: str) -> bool:
    """Any name but localhost may lead anywhere, whatever it resolves to today."""
    try:
        name = urlsplit(url).hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return False
    return is_web and bool(parts.hostname) and url.isprintable() and not {" ", "\\"} & set(url)
