"""Why a call gave no completion, whichever provider's words and status said so."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from modeling.chat.completions import part

MAX_WAIT_SECONDS = 24 * 3600
MAX_DETAIL = 2000

_BILLING_CODE = re.compile(
    r"insufficient_(?:quota|funds|credits?|balance)|billing_|_billing|spend_limit|usage_limit"
    r"|credit.balance|payment_required|account_deactivated|access_terminated|quota_exceeded"
)
_FILTER_CODE = re.compile(r"content_filter|content_policy|moderation|invalid_prompt")
# Anthropic, Gemini and OpenRouter give these causes in the message alone. Gemini's "exceeded
# your current quota" is not among them, since it says that of a rate limit too.
_BILLING_WORDS = r"credit balance is too low|api usage limits|prepayment credits are depleted"
_KEY_WORDS = r"api key (?:not valid|expired)|pass a valid api key|incorrect api key"
_REGION_WORDS = r"location is not supported|territory not supported"
_FILTER_WORDS = r"your input was flagged"
_FORMAT_WORDS = r"response_format|json.schema|grammar"


class Kind(Enum):
    NEEDS_A_PERSON = auto()  # the key, the account or the address is wrong
    BUSY = auto()  # wait; no fault of the record's
    UNREACHABLE = auto()  # the same, but soon given up
    FAULT = auto()  # wait; it may be this record that breaks the server
    REJECTED = auto()  # the request as it stands will never be taken
    FILTERED = auto()  # a final answer about this record
    TOO_LARGE = auto()  # the reply was paid for, and dropped


@dataclass(frozen=True)
class Refusal:
    kind: Kind
    reason: str
    # The server's own message. It may quote the record, so keep it only where erasure reaches.
    detail: str = ""
    # The seconds that the server asks for before another try.
    wait: float | None = None

    @property
    def may_pass(self) -> bool:
        """Whether the same request is worth making again after a wait."""
        return self.kind in (Kind.BUSY, Kind.UNREACHABLE, Kind.FAULT)

    @property
    def in_full(self) -> str:
        return f"{self.reason} {self.detail}".strip()


def read_refusal(status: int, body: object, headers: Mapping[str, str], request: str) -> Refusal:
    """`request` is what was sent: words that the server only quotes from it are not the cause."""
    error = _error_in(body)
    codes = f"{error.get('code')} {error.get('type')}".lower()
    detail = str(error.get("message") or error.get("detail") or body or "")[:MAX_DETAIL]
    if error.get("param"):
        detail += f" ({error['param']})"

    def says(words: str) -> bool:
        return any(found not in request.lower() for found in re.findall(words, detail.lower()))

    billing_codes = _BILLING_CODE.findall(codes)
    if status == 402 or (status < 500 and (billing_codes or says(_BILLING_WORDS))):
        cause = ", ".join([str(status), *billing_codes[:1]])
        reason = f"The account is out of quota or credit ({cause}). Check its billing."
        return Refusal(Kind.NEEDS_A_PERSON, reason)
    if _FILTER_CODE.search(codes) or says(_FILTER_WORDS):
        return Refusal(Kind.FILTERED, "The endpoint's content filter stopped the request.")
    if says(_REGION_WORDS):
        return Refusal(Kind.NEEDS_A_PERSON, f"The provider does not serve this region ({status}).")
    if status in (401, 403, 407) or says(_KEY_WORDS):
        reason = f"The endpoint refused the API key ({status}). Check OPENAI_API_KEY."
        return Refusal(Kind.NEEDS_A_PERSON, reason)
    if reason := _wrong_address(status):
        return Refusal(Kind.NEEDS_A_PERSON, reason)
    wait = _wait(headers, error)
    if status == 429:
        return Refusal(Kind.BUSY, "The endpoint's rate limit was reached.", wait=wait)
    if status in (408, 409) or (status >= 500 and not re.search(_FORMAT_WORDS, detail.lower())):
        return Refusal(Kind.FAULT, f"The endpoint failed ({status}).", detail, wait)
    return Refusal(Kind.REJECTED, f"The endpoint rejected the request ({status}).", detail)


def _error_in(body: object) -> dict[str, Any]:
    """Gemini wraps its error in a list, and some servers give a bare message for one."""
    body = part(dict, body, 0) or body
    error = part(dict, body, "error") or part(str, body, "error") or body
    return error if isinstance(error, dict) else {"message": error}


def _wrong_address(status: int) -> str:
    if status in (404, 405):
        return (
            f"The endpoint has no such model or address ({status}). Check the model's name "
            "(PAIRVEIL_LLM_MODEL, for proposals), and that the address ends in /v1."
        )
    if status < 400:
        return f"The endpoint redirects ({status}). Set OPENAI_BASE_URL to its final address."
    return ""


def _wait(headers: Mapping[str, str], error: dict[str, Any]) -> float | None:
    """Retry-After, which is seconds or a date, or else Gemini's retryDelay, such as "7s"."""
    delays = (part(str, each, "retryDelay") for each in part(list, error, "details") or ())
    given = headers.get("retry-after") or next(filter(None, delays), "").removesuffix("s")
    try:
        seconds = float(given)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(given).timestamp() - time.time()
        except (ValueError, TypeError, OverflowError):
            return None
    return None if math.isnan(seconds) else min(max(seconds, 0), MAX_WAIT_SECONDS)
