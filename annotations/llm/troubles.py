"""What a failed call means for its record and its run.

A server's own message may quote the request, so only `detail` carries it, and that is kept only
in rows that are erased with the record.
"""

import math
import re
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from django.utils import timezone

MAX_WAIT_SECONDS = 24 * 3600
_BILLING = re.compile(
    r"insufficient_(?:quota|funds|credits?|balance)|billing_|_billing|spend_limit|usage_limit"
    r"|credit.balance|payment_required|account_deactivated|access_terminated|quota_exceeded"
)
_FILTERED = re.compile(r"content_filter|content_policy|moderation")
_ABOUT_FORMAT = re.compile(r"response_format|json.schema|grammar")


class Kind(Enum):
    PAUSE = auto()  # only a person can mend it
    BUSY = auto()  # wait; no fault of the record's
    UNREACHABLE = auto()  # the same, but soon given up
    FAULT = auto()  # wait; it may be this record that breaks the server
    REJECTED = auto()  # the request as it stands will never be taken
    FILTERED = auto()  # a final answer about this record


@dataclass(frozen=True)
class Trouble:
    kind: Kind
    reason: str
    detail: str = ""
    wait: float | None = None


NOT_A_COMPLETION = Trouble(Kind.FAULT, "The endpoint's answer was not a chat completion.")


def trouble_from(error: Any) -> Trouble:
    """Classify an `openai.APIError`."""
    import openai

    if isinstance(error, openai.APITimeoutError):
        return Trouble(Kind.FAULT, "The endpoint did not answer within PAIRVEIL_LLM_TIMEOUT.")
    if not isinstance(error, openai.APIStatusError):
        reason = "The endpoint cannot be reached. Check OPENAI_BASE_URL, and that its server is up."
        return Trouble(Kind.UNREACHABLE, reason)
    return trouble_from_status(error.status_code, error.body, error.response.headers)


def trouble_from_status(status: int, body: object, headers: Any) -> Trouble:
    fields = body if isinstance(body, dict) else {"message": body}
    codes = f"{fields.get('code')} {fields.get('type')}".lower()
    detail = str(fields.get("message") or fields.get("detail") or body or "")
    if fields.get("param"):
        detail += f" ({fields['param']})"
    if status == 402 or (status < 500 and _BILLING.search(codes)):
        code = next(iter(_BILLING.findall(codes)), "payment required")
        reason = f"The account is out of quota or credit ({status}, {code}). Check its billing."
        return Trouble(Kind.PAUSE, reason)
    if _FILTERED.search(codes):
        return Trouble(Kind.FILTERED, "The endpoint's content filter stopped the request.")
    if reason := _needs_a_person(status):
        return Trouble(Kind.PAUSE, reason)
    if status == 429:
        return Trouble(Kind.BUSY, "The endpoint's rate limit was reached.", wait=_wait(headers))
    if status in (408, 409) or (status >= 500 and not _ABOUT_FORMAT.search(detail.lower())):
        return Trouble(Kind.FAULT, f"The endpoint failed ({status}).", detail, _wait(headers))
    return Trouble(Kind.REJECTED, f"The endpoint rejected the request ({status}).", detail)


def _needs_a_person(status: int) -> str:
    if status in (401, 403, 407):
        return f"The endpoint refused the API key ({status}). Check OPENAI_API_KEY."
    if status in (404, 405):
        return (
            f"The endpoint has no such model or address ({status}). Check PAIRVEIL_LLM_MODEL, "
            "and that OPENAI_BASE_URL ends in /v1."
        )
    if status < 400:
        return f"The endpoint redirects ({status}). Set OPENAI_BASE_URL to its final address."
    return ""


def _wait(headers: Any) -> float | None:
    """Retry-After, which is seconds or a date."""
    given = headers.get("retry-after", "")
    try:
        seconds = float(given)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(given) - timezone.now()).total_seconds()
        except (ValueError, TypeError, OverflowError):
            return None
    return None if math.isnan(seconds) else min(max(seconds, 0), MAX_WAIT_SECONDS)
