"""What every API call shares: JSON in, paging, and one shape for errors."""

import json
from collections.abc import Iterator
from typing import IO, Any

from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from pairveil.core.errors import Problem, UserError

MAX_BODY_BYTES = 2 * 1024 * 1024


class ProblemSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(allow_blank=True)
    code = serializers.CharField()
    message = serializers.CharField()


class ErrorsSerializer(serializers.Serializer[Any]):
    errors = ProblemSerializer(many=True)  # type: ignore[assignment]


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class IgnoreAccept(DefaultContentNegotiation):
    """A view that returns an image or a zip must not be refused for its Accept header."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class StorableJSONParser(JSONParser):
    """Accepts only a JSON object that both databases can store."""

    def parse(self, stream: IO[Any], *_: Any, **__: Any) -> dict[str, Any]:
        raw = stream.read(MAX_BODY_BYTES + 1)
        if len(raw) > MAX_BODY_BYTES:
            raise ParseError(f"The body is over {MAX_BODY_BYTES:,} bytes.")
        try:
            body = json.loads(raw)
            # Encoding fails on NaN and on half of a surrogate pair.
            text = json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        if b"\\u0000" in text.replace(b"\\\\", b""):
            raise ParseError("The body holds a NUL character.")
        if not isinstance(body, dict):
            raise ParseError("The body must be a JSON object.")
        return body


def validated(kind: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """The request's body as `kind` cleans it. A bad body ends the call with 400."""
    body = kind(data=request.data)
    body.is_valid(raise_exception=True)
    return dict(body.validated_data)


def reply_with_errors(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views module reads the settings that name this module.
    from rest_framework.views import exception_handler

    if isinstance(error, UserError):
        return Response({"errors": [each._asdict() for each in error.problems]}, error.status)
    response = exception_handler(error, context)
    if response is not None:
        response.data = {"errors": [each._asdict() for each in _problems(response.data, ())]}
    return response


def _problems(detail: Any, path: tuple[str, ...]) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            whole_request = key in ("detail", "non_field_errors")
            yield from _problems(inner, path if whole_request else (*path, str(key)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _problems(inner, path)
    else:
        yield Problem(".".join(path), getattr(detail, "code", None) or "invalid", str(detail))
