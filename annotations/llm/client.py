"""The request that puts a question to the model, in the form that its server takes."""

import re
from dataclasses import dataclass, replace
from typing import Any

from annotations.llm.prompting import DATA_NOTICE
from annotations.llm.schemas import SCHEMAS, outline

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


@dataclass(frozen=True)
class Question:
    agent: str
    prompt: str
    post: str
    image: dict[str, Any]
    cap: int
    # What was wrong with the last reply, if this is another try.
    complaint: str = ""
    # Whether the prompt is a short question, to be answered in a few words.
    is_short: bool = False


def request_for(question: Question, dialect: Dialect) -> dict[str, Any]:
    schema = SCHEMAS[question.agent]
    request: dict[str, Any] = {dialect.cap_name: question.cap}
    if dialect.sends_store:
        request["store"] = False
    if question.is_short:
        # The question comes last, so that a server can reuse its work on the image and the post.
        text = {"type": "text", "text": f"{question.post}{question.prompt}"}
        messages = [{"role": "user", "content": [question.image, text]}]
        return request | {"temperature": 0, "messages": messages}
    if dialect.format == "json_schema":
        wanted = {"name": f"{question.agent}_proposal", "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": wanted}
    elif dialect.format == "json_object":
        request["response_format"] = {"type": "json_object"}
    # Some servers take a schema and ignore it, and a small model heeds only what it read last.
    closing = f"That is all the material. Reply in JSON, in this form: {outline(schema)}"
    if question.complaint:
        closing = f"An earlier reply could not be used. {question.complaint}\n{closing}"
    material = [
        question.image,
        {"type": "text", "text": question.post},
        {"type": "text", "text": closing},
    ]
    system = {"role": "system", "content": f"{question.prompt}\n\n{DATA_NOTICE}"}
    return request | {"messages": [system, {"role": "user", "content": material}]}
