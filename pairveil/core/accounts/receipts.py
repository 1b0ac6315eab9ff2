"""A request that is sent twice runs once, and both copies get its reply.

Two requests are the same if their address, body and idempotency key are. A form's key is its CSRF
token, which Django masks anew for every page. A script's key is its `Idempotency-Key` header.
The reply is kept encrypted under a key that only the same request can give.
"""

import base64
import json
import time
from contextlib import suppress
from datetime import timedelta

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from pairveil.core.accounts.models import Receipt
from pairveil.core.error_pages import plain_error
from pairveil.core.middleware import Handler

HEADER = "Idempotency-Key"
RECEIPTS_KEPT = timedelta(days=1)
CONTENT_KEPT = timedelta(minutes=10)
# Counted from the first request's start, so that one which was killed holds up nobody for long.
WAIT_FOR_FIRST = timedelta(seconds=20)
POLL_SECONDS = 0.05
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")

ALREADY_DONE = (
    "That was already sent",
    "This is a repeat of an earlier request, so it was not run again. Look whether it took effect.",
    "already_done",
)
UNFINISHED = (
    "That has not finished",
    "It is still running, or the server stopped in the middle of it. It was not started again. "
    "Look whether it took effect, and if it did not, start it afresh.",
    "unfinished",
)


def run_once(get_response: Handler) -> Handler:
    """Stands outside the session's middleware, so that a reply is kept with its cookies."""

    def middleware(request: HttpRequest) -> HttpResponse:
        key = _idempotency_key(request)
        if not key:
            return get_response(request)
        whole = json.dumps([key, request.method, request.get_full_path(), _body(request)])
        cipher = Fernet(base64.urlsafe_b64encode(bytes.fromhex(_hash("cipher", whole))))
        receipt = Receipt(request=_hash("request", whole), key=_hash("key", key))
        if earlier := _claim(receipt):
            return _replay(request, earlier, cipher)
        response = get_response(request)
        # The work is done, so its result is shown even if it cannot be noted.
        with suppress(DatabaseError):
            _finish(request, receipt, response, cipher)
        return response

    return middleware


def repeatable(response: HttpResponse) -> HttpResponse:
    """Mark a refusal or a preview with a status below 400. The same request then runs again."""
    response.repeatable = True  # type: ignore[attr-defined]
    return response


def forget_content(older_than: timedelta = timedelta(0)) -> None:
    """Drop the replies that have a body. Their requests still cannot run again."""
    old = Receipt.objects.filter(has_content=True, started_at__lte=timezone.now() - older_than)
    old.update(reply="", has_content=False)


def _idempotency_key(request: HttpRequest) -> str:
    if request.method not in ("POST", "PUT", "PATCH", "DELETE"):
        return ""
    if key := request.headers.get(HEADER):
        return json.dumps([key, request.headers.get("Authorization"), _session(request)])
    # The cookie's own token is shorter, and the same on every page.
    token = request.POST.get("csrfmiddlewaretoken", "") if _is_form(request) else ""
    return token if len(token) == CSRF_TOKEN_LENGTH else ""


def _is_form(request: HttpRequest) -> bool:
    return request.method == "POST" and request.content_type in FORM_TYPES


def _body(request: HttpRequest) -> object:
    if not _is_form(request):
        return request.body.hex()
    # Not the bytes: a browser picks another boundary for each multipart body.
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    return [list(request.POST.lists()), files]


def _session(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")


def _hash(purpose: str, text: str) -> str:
    return salted_hmac(f"receipt {purpose}", text, algorithm="sha256").hexdigest()


def _claim(receipt: Receipt) -> Receipt | None:
    """Store the receipt, or wait for the request that has stored it and return that one's."""
    Receipt.objects.filter(started_at__lt=timezone.now() - RECEIPTS_KEPT).delete()
    forget_content(CONTENT_KEPT)
    while True:
        earlier = Receipt.objects.filter(pk=receipt.pk).first()
        if earlier is None:
            with suppress(IntegrityError), transaction.atomic():
                # On, off and on again from one page are three actions.
                Receipt.objects.filter(key=receipt.key, reply__isnull=False).exclude(
                    pk=receipt.pk
                ).delete()
                receipt.started_at = timezone.now()
                receipt.save(force_insert=True)
                return None
        elif earlier.reply is not None or timezone.now() > earlier.started_at + WAIT_FOR_FIRST:
            return earlier
        time.sleep(POLL_SECONDS)


def _finish(request: HttpRequest, receipt: Receipt, response: HttpResponse, cipher: Fernet) -> None:
    stored = Receipt.objects.filter(pk=receipt.pk)
    if response.status_code >= 400 or response.streaming or hasattr(response, "repeatable"):
        stored.delete()
        return
    new_session = response.cookies.get(settings.SESSION_COOKIE_NAME)
    reply = {
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "content": base64.b64encode(response.content).decode(),
        # Signing in changes the cookie, which a second click may or may not have yet.
        "sessions": [_session(request), *([new_session.value] if new_session else [])],
    }
    encrypted = cipher.encrypt(json.dumps(reply).encode()).decode()
    stored.update(reply=encrypted, has_content=bool(response.content))


def _replay(request: HttpRequest, receipt: Receipt, cipher: Fernet) -> HttpResponse:
    if receipt.reply is None:
        return plain_error(request, 409, *UNFINISHED)
    reply = json.loads(cipher.decrypt(receipt.reply)) if receipt.reply else None
    # The next person at a shared browser could send the form again from its history.
    if reply is None or _session(request) not in reply["sessions"]:
        return plain_error(request, 409, *ALREADY_DONE)
    content = base64.b64decode(reply["content"])
    response = HttpResponse(content, status=reply["status"], headers=reply["headers"])
    for cookie in reply["cookies"]:
        response.cookies.load(cookie)
    return response
