import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from pairveil.errors import Problem

SERVER_ERROR = "Nothing that was already saved is lost. Try again; the server's log has details."


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, "Not for your role", str(exception) or "Ask an admin for access.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "It may have been erased, or belong to a dataset that you are not part of."
    return _page(request, 404, "Nothing here", message)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(request, 403, "This form has expired", "Go back, reload the page and try again.")


def server_error(request: HttpRequest) -> HttpResponse:
    status, heading = _diagnose(sys.exception())
    if request.path.startswith("/api/"):
        return _json(status, f"{heading}. {SERVER_ERROR}")
    # Rendered without the request: the navigation needs the database, which may be the fault.
    context = {"heading": heading, "message": SERVER_ERROR}
    return HttpResponse(render_to_string("error.html", context), status=status)


def _diagnose(error: BaseException | None) -> tuple[int, str]:
    if isinstance(error, OperationalError | InterfaceError):
        return 503, "The database is not answering"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return 507, "The server's disk is full"
    return 500, "Something went wrong"


def _page(request: HttpRequest, status: int, heading: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _json(status, f"{heading}. {message}")
    return render(request, "error.html", {"heading": heading, "message": message}, status=status)


def _json(status: int, message: str) -> JsonResponse:
    return JsonResponse({"errors": [Problem("", str(status), message)._asdict()]}, status=status)
