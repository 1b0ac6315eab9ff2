"""An OpenAI-compatible server, and the rule for what may be sent to it."""

import base64
import io
import ipaddress
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from modeling.errors import ModelingError
from modeling.files import open_image
from modeling.release import Example, Release

Item = TypeVar("Item")
Result = TypeVar("Result")

CONCURRENT_REQUESTS = 4
TIMEOUT_SECONDS = 120
LONGEST_EDGE = 1024


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Endpoint:
    def __init__(self, url: str | None, model: str, release: Release) -> None:
        import openai

        self.url, self.model = _checked(url or os.environ.get("OPENAI_BASE_URL", "")), model
        self._permitted_sources = set(release.manifest.get("remote_llm_sources") or ())
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            timeout=TIMEOUT_SECONDS,
            # A redirect or a proxy would carry records somewhere that was not checked.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not is_local(self.url)
            ),
        )
        self._options: dict[str, Any] = {"temperature": 0}

    def may_see(self, example: Example) -> bool:
        return is_local(self.url) or example.source in self._permitted_sources

    def require_any(self, examples: Iterable[Example]) -> None:
        if not any(map(self.may_see, examples)):
            raise ModelingError(
                f"{urlsplit(self.url).hostname} is not on this machine, and no source in this "
                "release may be sent to a remote model. Use a local server, or have an admin "
                "allow the source and export again."
            )

    def ask(self, prompt: str, image_url: str = "") -> str:
        """The reply's text, which is empty where the model or a content filter refuses."""
        import openai

        picture = {"type": "image_url", "image_url": {"url": image_url}}
        content: Any = [picture, {"type": "text", "text": prompt}] if image_url else prompt
        options = self._options
        try:
            reply = self._client.chat.completions.create(
                model=self.model, messages=[{"role": "user", "content": content}], **options
            )
            return str(reply.choices[0].message.content or "")
        except openai.APIStatusError as error:
            if error.code in ("content_filter", "content_policy_violation"):
                return ""
            if error.status_code == 400 and options and "temperature" in error.message:
                self._options = {}
                return self.ask(prompt, image_url)
            problem = f"answered {error.status_code}: {error.message[:300]}"
        except openai.APIConnectionError:
            problem = "cannot be reached"
        except (openai.OpenAIError, AttributeError, IndexError, TypeError, ValueError):
            problem = "did not answer with a chat completion"
        raise ModelingError(
            f"The server at {urlsplit(self.url).hostname} {problem}. Check --endpoint, the model's "
            "name and OPENAI_API_KEY; the same command then carries on where it stopped."
        )


def concurrently(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    pool = ThreadPoolExecutor(CONCURRENT_REQUESTS)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def image_url(path: Path) -> str:
    """The pixels alone: a photograph's metadata can hold where it was taken."""
    picture, encoded = open_image(path), io.BytesIO()
    picture.info.clear()
    picture.thumbnail((LONGEST_EDGE, LONGEST_EDGE))
    picture.save(encoded, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _checked(url: str) -> str:
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return url
    except ValueError:
        pass
    raise ModelingError(
        "There is no default endpoint. Give --endpoint or set OPENAI_BASE_URL to a URL "
        "such as http://localhost:8000/v1."
    )
