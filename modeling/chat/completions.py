"""Read a chat completion. Any part may be missing, or of another type than the API promises."""

import json
import re
from dataclasses import dataclass
from typing import Any

# OpenAI's reason, which Gemini extends with a cause; Anthropic's; and Gemini's own.
_FILTERED = re.compile(
    r"content_filter|refusal|(?:image_)?(?:safety|recitation|blocklist|prohibited_content|spii)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Completion:
    text: str = ""
    refusal: str = ""
    is_cut_off: bool = False
    is_filtered: bool = False
    # 0 where the server does not say.
    input_tokens: int = 0
    output_tokens: int = 0


def read_completion(body: str) -> Completion:
    reply = json.loads(body, strict=False)
    choice = part(dict, reply, "choices", 0)
    content = part(str, choice, "message", "content") or ""
    for piece in part(list, choice, "message", "content") or ():
        content += part(str, piece, "text") or ""
    if parsed := part(dict, choice, "message", "content"):
        content = json.dumps(parsed, ensure_ascii=False)
    finish_reason = part(str, choice, "finish_reason") or ""
    sent, received, total = (_tokens(reply, name) for name in ("prompt", "completion", "total"))
    return Completion(
        text=storable(content),
        refusal=storable(part(str, choice, "message", "refusal") or ""),
        is_cut_off=finish_reason == "length",
        is_filtered=bool(_FILTERED.match(finish_reason)),
        input_tokens=sent,
        # Gemini charges for thinking as output, but counts it only in the total.
        output_tokens=max(received, total - sent),
    )


def _tokens(reply: Any, name: str) -> int:
    count: int = part(int, reply, "usage", f"{name}_tokens") or 0
    return count if 0 < count < 10**9 else 0


def part(kind: type, value: Any, *path: str | int) -> Any:
    """What lies at `path` in parsed JSON, or None if nothing of that type does."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value if isinstance(value, kind) else None


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no half of a surrogate pair."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)
