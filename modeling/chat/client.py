"""One call, with a total deadline and a cap on the reply's size. Safe to share between threads."""

import base64
import io
import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from PIL import Image

from modeling.chat.completions import part
from modeling.chat.endpoint import Endpoint
from modeling.chat.refusals import Kind, Refusal, read_refusal
from modeling.deadline import within

MAX_REPLY_BYTES = 2**20
NOT_A_COMPLETION = Refusal(Kind.FAULT, "The endpoint's answer was not a chat completion.")
TOO_LARGE = Refusal(Kind.TOO_LARGE, "The endpoint's reply was over 1 MiB, and was dropped.")
UNREACHABLE = Refusal(
    Kind.UNREACHABLE,
    "The endpoint cannot be reached. Check OPENAI_BASE_URL, and that its server is up.",
)


class Client:
    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        import openai

        self.model, self.seconds = endpoint.model, seconds
        self._sdk = openai.OpenAI(
            base_url=endpoint.url.rstrip("/").removesuffix("/chat/completions"),
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=seconds,
            default_headers={"Accept-Encoding": "identity"},
            # A proxy or a redirect would take records to a host that nobody allowed.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.is_loopback,
                event_hooks={"response": [self._limit]},
            ),
        )

    def close(self) -> None:
        self._sdk.close()

    def complete(self, request: dict[str, Any]) -> str | Refusal:
        """The reply's body as it came. The SDK's own parsing would lose one that it dislikes."""
        create = self._sdk.chat.completions.with_raw_response.create
        sent = json.dumps(request)
        body = self._call(lambda: create(model=self.model, **request), sent)
        return body if isinstance(body, Refusal) else _refusal_in_success(body, sent) or body

    def models(self) -> list[str] | Refusal:
        """The names that the server lists, which are none if it has no such list."""
        body = self._call(self._sdk.models.with_raw_response.list, "", allow_404=True)
        if isinstance(body, Refusal):
            return [] if body is TOO_LARGE else body
        try:
            return [str(entry["id"]) for entry in json.loads(body)["data"]]
        except (ValueError, LookupError, TypeError, RecursionError):
            return []

    def _call(
        self, send: Callable[[], Any], sent: str, *, allow_404: bool = False
    ) -> str | Refusal:
        import openai

        try:
            content: bytes = within(self.seconds, send).http_response.content
        except (TimeoutError, openai.APITimeoutError):
            return Refusal(Kind.FAULT, f"The endpoint did not answer within {self.seconds:g} s.")
        except openai.APIStatusError as error:
            if allow_404 and error.status_code == 404:
                return ""
            return read_refusal(error.status_code, error.body, error.response.headers, sent)
        except openai.APIError:
            return UNREACHABLE
        return TOO_LARGE if len(content) > MAX_REPLY_BYTES else content.decode("utf-8", "replace")

    def _limit(self, response: Any) -> None:
        """The SDK reads a whole body, an error's too, so the limits go on the stream under it."""
        import httpx2

        stream, deadline = response.stream, time.monotonic() + self.seconds

        class Limited(httpx2.SyncByteStream):
            def __iter__(self) -> Iterator[bytes]:
                size = 0
                for chunk in stream:
                    # The caller has given up by now; this ends its thread and the connection.
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    yield chunk
                    if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                        return

            def close(self) -> None:
                stream.close()

        response.stream = Limited()
        # No compression was asked for, and a small body could unpack to any size.
        response.headers.pop("content-encoding", None)


def _refusal_in_success(body: str, sent: str) -> Refusal | None:
    """Gateways answer 200 with a sign-in page, or with the error of the server behind them."""
    try:
        parsed = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        return NOT_A_COMPLETION
    choice = part(dict, parsed, "choices", 0)
    if error := part(dict, choice or part(dict, parsed, 0) or parsed, "error"):
        status = error["code"] if error.get("code") in range(400, 600) else 502
        return read_refusal(status, error, {}, sent)
    return None if isinstance(parsed, dict) and "choices" in parsed else NOT_A_COMPLETION


def image_part(picture: Image.Image, longest_side: int, quality: int) -> dict[str, Any]:
    """A message's part with the pixels alone: metadata can hold where a photograph was taken."""
    picture, encoded = picture.convert("RGB"), io.BytesIO()
    picture.info.clear()
    picture.thumbnail((longest_side, longest_side))
    picture.save(encoded, "JPEG", quality=quality)
    url = f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
