"""`pairveil`, with each reply saying how many queries it took."""

import sys
from collections.abc import Callable
from typing import Any

from django.db import connection

from pairveil import settings
from pairveil.cli import main


def count_queries(get_response: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def middleware(request: Any) -> Any:
        statements = []

        def note(execute: Callable[..., Any], statement: str, *rest: Any) -> Any:
            statements.append(statement)
            return execute(statement, *rest)

        with connection.execute_wrapper(note):
            response = get_response(request)
        response["X-Queries"] = len(statements)
        return response

    return middleware


if __name__ == "__main__":
    settings.MIDDLEWARE.insert(0, "benchmarks.count_queries.count_queries")
    sys.exit(main())
