import errno
import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from pairveil.core.api import MAX_BODY_BYTES
from pairveil.core.errors import Problem, Unavailable

SERVER_ERROR = "Nothing that was already saved is lost. Try again; the server's log has details."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    limits: dict[type[Exception], str] = {
        RequestDataTooBig: f"{MAX_BODY_BYTES:,} bytes, apart from files",
        TooManyFieldsSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields",
        TooManyFilesSent: f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Put more in a zip",
    }
    if limit := limits.get(type(exception)):
        message = f"Nothing was changed. A request may have {limit}."
        return plain_error(request, 400, "That is too much at once", message, "too_large")
    message = "It is malformed, or names a host that is not this site's."
    return plain_error(request, 400, "The request cannot be read", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, "Not for your role", str(exception) or "Ask an admin for access.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "It may have been erased, or belong to a dataset that you are not part of."
    return _page(request, 404, "Nothing here", message)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(request, 403, "This form has expired", "Go back, reload the page and try again.")


def server_error(request: HttpRequest) -> HttpResponse:
    status, heading = _diagnose(sys.exception())
    return plain_error(request, status, heading, SERVER_ERROR)


def plain_error(
    request: HttpRequest, status: int, heading: str, message: str, code: str = ""
) -> HttpResponse:
    """Without the navigation, which needs the database and a request that could be read."""
    if request.path.startswith("/api/"):
        problem = Problem("", code or str(status), f"{heading}. {message}")
        return JsonResponse({"errors": [problem._asdict()]}, status=status)
    context = {"heading": heading, "message": message}
    return HttpResponse(render_to_string("error.html", context), status=status)


def _diagnose(error: BaseException | None) -> tuple[int, str]:
    if isinstance(error, OperationalError | InterfaceError):
        return 503, "The database is not answering"
    if isinstance(error, Unavailable):
        return 503, str(error).rstrip(".")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return 507, "The server's disk is full"
    return 500, "Something went wrong"


def _page(request: HttpRequest, status: int, heading: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return plain_error(request, status, heading, message)
    return render(request, "error.html", {"heading": heading, "message": message}, status=status)
