"""A served model that is asked about a release's records."""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from modeling.arguments import env_number
from modeling.chat.client import Client, image_part
from modeling.chat.completions import Completion, read_completion
from modeling.chat.endpoint import Endpoint
from modeling.chat.refusals import Kind, Refusal
from modeling.errors import ModelingError
from modeling.files import open_image
from modeling.release import Example, Release

Item = TypeVar("Item")
Result = TypeVar("Result")
logger = logging.getLogger(__name__)

CONCURRENT_REQUESTS = 4
LONGEST_EDGE = 1024
# The waits before each further try. A server that asks for over a minute gets none.
WAIT_SECONDS = (1.0, 4.0)
LONGEST_WAIT_SECONDS = 60


class RecordRefusedError(ModelingError):
    """The server gave no answer about this record, but may well answer about the next."""


class ServedModel:
    def __init__(self, url: str | None, model: str, release: Release) -> None:
        if not (url := (url or os.environ.get("OPENAI_BASE_URL", "")).strip()):
            raise ModelingError(
                "There is no default endpoint. Give --endpoint or set OPENAI_BASE_URL to a URL "
                "such as http://localhost:8000/v1."
            )
        self.model = model
        self._endpoint = Endpoint(url, model, os.environ.get("OPENAI_API_KEY", "").strip())
        self._permitted_sources = set(release.manifest.get("remote_llm_sources") or ())
        self._client = Client(self._endpoint, env_number("PAIRVEIL_LLM_TIMEOUT", 120))
        self._options: dict[str, Any] = {"temperature": 0}

    def digest(self, prompt: str) -> str:
        """Names what this model at this address says to a prompt."""
        return hashlib.sha256(repr([self._endpoint.url, self.model, prompt]).encode()).hexdigest()[
            :16
        ]

    def may_see(self, example: Example) -> bool:
        return self._endpoint.is_local or example.source in self._permitted_sources

    def require_any(self, examples: Iterable[Example]) -> None:
        if not any(map(self.may_see, examples)):
            raise ModelingError(
                f"{self._endpoint.why_remote}, and no source in this release may be sent to a "
                "remote model. Use a local model, or have an admin allow the source and export "
                "again."
            )

    def ask(self, prompt: str) -> str:
        """The reply's text, which is empty where the model or a content filter refuses."""
        return self.complete(prompt).text

    def complete(self, content: str | list[dict[str, Any]]) -> Completion:
        options = self._options
        outcome = self._persist({"messages": [{"role": "user", "content": content}], **options})
        if isinstance(outcome, str):
            return read_completion(outcome)
        if outcome.kind is Kind.FILTERED:
            return Completion(is_filtered=True)
        if outcome.kind is Kind.REJECTED and options and "temperature" in outcome.detail:
            self._options = {}
            return self.complete(content)
        if outcome.kind in (Kind.REJECTED, Kind.FAULT, Kind.TOO_LARGE):
            raise RecordRefusedError(outcome.in_full[:300])
        raise ModelingError(f"{outcome.reason} The same command then carries on where it stopped.")

    def _persist(self, request: dict[str, Any]) -> str | Refusal:
        for backoff in WAIT_SECONDS:
            outcome = self._client.complete(request)
            if isinstance(outcome, str) or not outcome.may_pass:
                return outcome
            if (seconds := outcome.wait or backoff) > LONGEST_WAIT_SECONDS:
                return outcome
            logger.warning("%s Trying again in %.0f s.", outcome.reason, seconds)
            time.sleep(seconds)
        return self._client.complete(request)


def concurrently(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """After an error the work under way is finished, as it is paid for. Ctrl-C abandons it."""
    stop = threading.Event()
    # Unlike an executor's, this pool's threads do not keep the process from ending.
    with ThreadPool(CONCURRENT_REQUESTS) as pool:
        try:
            yield from pool.imap(lambda item: None if stop.is_set() else work(item), items)
        except Exception:
            stop.set()
            pool.close()
            pool.join()
            raise


def picture_part(path: Path) -> dict[str, Any]:
    return image_part(open_image(path), LONGEST_EDGE, quality=90)
