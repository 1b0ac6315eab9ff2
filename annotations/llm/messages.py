"""What is sent about a record, as the server takes it: no author, link, id or metadata."""

import io
import json
import re
from dataclasses import dataclass, replace
from typing import Any

import PIL.Image
from django.conf import settings

from annotations.llm.boxes import Size
from annotations.llm.decisions import NextCall
from annotations.llm.prompting import DATA_NOTICE
from annotations.llm.schemas import outline, schema_for
from annotations.models import Proposal
from curation.images.files import SIZES, rendition
from curation.models import Record
from modeling.chat.client import image_part

# Characters of a post that are sent, so that a long one fits a small model's context.
MAX_TITLE, MAX_BODY, MAX_COMMENTS = 1000, 6000, 3000
FORMATS = ("json_schema", "json_object", "text")
_OTHER_CAP_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN_FIELD = re.compile(r"support|unknown|unrecogni|unexpected|extra|not (?:allowed|permitted)")


@dataclass(frozen=True)
class Dialect:
    """The parts of a request that servers disagree on."""

    cap_name: str
    format: str = FORMATS[0]
    sends_store: bool = True
    cap_renamed: bool = False

    def after_rejection(self, message: str) -> "Dialect | None":
        """The next form to try. A rejected request is not charged for."""
        if _UNKNOWN_FIELD.search(message := message.lower()):
            if self.cap_name in message and not self.cap_renamed:
                return replace(self, cap_name=_OTHER_CAP_NAME[self.cap_name], cap_renamed=True)
            if self.sends_store and re.search(r"\bstore\b", message):
                return replace(self, sends_store=False)
        plainer = FORMATS[FORMATS.index(self.format) + 1 :]
        return replace(self, format=plainer[0]) if plainer else None

    def apply(self, request: dict[str, Any]) -> dict[str, Any]:
        request = dict(request)
        request[self.cap_name] = request.pop("max_tokens")
        if self.sends_store:
            request["store"] = False
        if self.format == "text":
            request.pop("response_format", None)
        elif self.format == "json_object" and "response_format" in request:
            request["response_format"] = {"type": "json_object"}
        return request


def size_sent(record: Record) -> Size:
    width, height = record.image.width, record.image.height
    scale = min(1, min(settings.LLM_IMAGE_SIDE, SIZES["screen"][0]) / max(width, height))
    return width * scale, height * scale


def request_for(record: Record, agent: str, prompt: str, call: NextCall) -> dict[str, Any]:
    with PIL.Image.open(io.BytesIO(rendition(record.image, "screen"))) as picture:
        image = image_part(picture, settings.LLM_IMAGE_SIDE, quality=85)

    def user(*texts: str) -> dict[str, Any]:
        return {"role": "user", "content": [image, *({"type": "text", "text": t} for t in texts)]}

    # The post goes as JSON, which no text can break out of.
    title, body, comments = record.caption[:MAX_TITLE], record.body[:MAX_BODY], _comments(record)
    if call.short_question:
        words = json.dumps(" ".join(filter(None, (title, body, *comments))), ensure_ascii=False)
        # The question comes last, so that a server can reuse its work on the image and the post.
        opening = f"Post: {words}\n" if agent == Proposal.Agent.PRIVACY else ""
        messages = [user(opening + call.short_question)]
        return {"messages": messages, "max_tokens": call.max_tokens, "temperature": 0}

    post: dict[str, Any] = {
        "title": title,
        "body": body,
        "author_comments": comments,
        "subreddit": record.subreddit,
    }
    post = {"has_author": record.has_author} | {key: text for key, text in post.items() if text}
    schema = schema_for(agent, record.dataset.scheme)
    # Some servers take a schema and ignore it, and a small model heeds only what it read last.
    closing = f"That is all the material. Reply in JSON, in this form: {outline(schema)}"
    if call.complaint:
        closing = f"An earlier reply could not be used. {call.complaint}\n{closing}"
    system = {"role": "system", "content": f"{prompt}\n\n{DATA_NOTICE}"}
    wanted = {"name": f"{agent}_proposal", "strict": True, "schema": schema}
    return {
        "messages": [system, user(json.dumps(post, ensure_ascii=False), closing)],
        "max_tokens": call.max_tokens,
        "response_format": {"type": "json_schema", "json_schema": wanted},
    }


def _comments(record: Record) -> list[str]:
    comments, room = [], MAX_COMMENTS
    for comment in record.comments:
        if room > 0:
            comments.append(comment[:room])
        room -= len(comment)
    return comments
