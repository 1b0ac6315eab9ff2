"""Send a picture's tokens to a server."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

import requests

from modeling.chat.endpoint import is_address, is_loopback
from modeling.deadline import within
from modeling.errors import ModelingError

PATH = "/v1/answers"
KEY_VARIABLE = "PAIRVEIL_EDGE_KEY"
SECONDS, LONGEST_REPLY = 300, 2**20


def edge_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if key and not re.fullmatch(r"[!-~]{16,}", key):
        raise ModelingError(f"{KEY_VARIABLE} needs 16 or more letters, digits or signs of ASCII.")
    return key


class Client:
    def __init__(self, url: str) -> None:
        self.url, self.key = url.strip().rstrip("/").removesuffix(PATH), edge_key()
        if not is_address(self.url) or "@" in self.url:
            raise ModelingError("Give an address such as http://127.0.0.1:8100.", flag="--server")

    def ask(self, tokens: bytes, questions: Sequence[str]) -> list[dict[str, str]]:
        try:
            status, content = within(SECONDS, lambda: self._post(tokens, questions))
        except (requests.RequestException, TimeoutError) as error:
            why = "in time" if isinstance(error, TimeoutError) else f"({type(error).__name__})"
            raise ModelingError(f"{self.url} did not answer {why}. Is it serving?") from None
        try:
            reply = json.loads(content)
            if status != 200:
                raise ModelingError(f"The server refused: {reply['error']!s:.500}")
            said = zip(questions, reply["answers"], strict=True)
            return [{"question": asked, "answer": str(each["answer"])} for asked, each in said]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ModelingError(
                f"{self.url} answered {status}, and not as Pairveil does."
            ) from None

    def _post(self, tokens: bytes, questions: Sequence[str]) -> tuple[int, bytes]:
        with requests.Session() as session:
            # A proxy would carry off this machine what was meant to stay on it.
            session.trust_env = not is_loopback(self.url)
            with session.post(
                self.url + PATH,
                tokens,
                headers={"Questions": json.dumps(questions)},
                auth=self._sign,
                timeout=(10, SECONDS),
                allow_redirects=False,
                stream=True,
            ) as reply:
                content = b""
                for part in reply.iter_content(LONGEST_REPLY):
                    if len(content := content + part) > LONGEST_REPLY:
                        break
                return reply.status_code, content

    def _sign(self, request: Any) -> Any:
        """As `auth`, or else an entry in ~/.netrc would replace it."""
        if self.key:
            request.headers["Authorization"] = f"Bearer {self.key}"
        return request
