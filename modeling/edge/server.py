"""The server's half: a language model that is sent tokens, and keeps nothing."""

import hmac
import json
import logging
import threading
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any

import torch

from modeling.chat.endpoint import is_loopback
from modeling.edge.client import PATH
from modeling.edge.questions import LONGEST_ANSWER, checked_questions
from modeling.edge.wire import Sent
from modeling.errors import ModelingError
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel

logger = logging.getLogger(__name__)
# So many requests are in hand at a time. They are answered in turn, and any more are refused.
MOST_WAITING = 4


class Server:
    """A WSGI application. Without a key it answers only what is addressed to this machine."""

    def __init__(self, source: SourceModel, key: str = "") -> None:
        self.source, self.key = source, key
        self.decoder = source.origin().get("decoder")
        self._room, self._turn = threading.Semaphore(MOST_WAITING), threading.Lock()

    def __call__(self, request: dict[str, Any], start: Callable[..., Any]) -> Iterable[bytes]:
        status, reply = self._refusal(request) or self._reply(request)
        body = json.dumps({"error" if status >= 400 else "answers": reply}).encode()
        start(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
        return [body]

    def answer(self, sent: Sent, questions: list[str]) -> list[str]:
        source, digests = self.source, (sent.decoder, self.decoder)
        if (digests[0] != digests[1]) if all(digests) else sent.model != source.name:
            raise ModelingError(
                f"The tokens are for {sent.model[:200]}, and this server has another model."
            )
        words = source.decoder.get_input_embeddings().num_embeddings if source.decoder else 1
        known = (sent.prefix_ids >= 0) & (sent.prefix_ids < words)
        if sent.tokens.shape[1] != source.width or not known.all():
            raise ModelingError("The tokens do not fit this server's model.")
        arrays = (sent.tokens, sent.prefix_ids, sent.slots, sent.positions)
        image = EncodedImage(*map(torch.tensor, arrays))
        return source.answer([image], [questions], LONGEST_ANSWER)[0]

    def _refusal(self, request: dict[str, Any]) -> tuple[HTTPStatus, Any] | None:
        given = request.get("HTTP_AUTHORIZATION", "").encode()
        if self.key and not hmac.compare_digest(given, f"Bearer {self.key}".encode()):
            return HTTPStatus.UNAUTHORIZED, "The key is missing or wrong. Set PAIRVEIL_EDGE_KEY."
        # A web page can give its own name this machine's address.
        if not self.key and not is_loopback(f"//{request.get('HTTP_HOST', '')}"):
            return HTTPStatus.FORBIDDEN, "A server with no key answers only to localhost."
        if (request["REQUEST_METHOD"], request["PATH_INFO"]) != ("POST", PATH):
            return HTTPStatus.NOT_FOUND, f"This server takes only POST {PATH}."
        return None

    def _reply(self, request: dict[str, Any]) -> tuple[HTTPStatus, Any]:
        if not self._room.acquire(blocking=False):
            return HTTPStatus.SERVICE_UNAVAILABLE, "The server is busy. Try again shortly."
        try:
            questions = _questions(request.get("HTTP_QUESTIONS", ""))
            sent = Sent.loads(request["wsgi.input"].read())
            with self._turn:
                said = zip(questions, self.answer(sent, questions), strict=True)
            return HTTPStatus.OK, [{"question": asked, "answer": each} for asked, each in said]
        except ModelingError as error:
            return HTTPStatus.BAD_REQUEST, str(error)
        except Exception:
            logger.exception("The model failed on a request.")
            return HTTPStatus.INTERNAL_SERVER_ERROR, "The model failed on these tokens."
        finally:
            self._room.release()


def _questions(header: str) -> list[str]:
    try:
        # WSGI hands over a header's bytes as Latin-1.
        return checked_questions(json.loads(header.encode("latin-1")))
    except (ValueError, RecursionError):
        raise ModelingError("The header Questions must hold a JSON list.") from None
