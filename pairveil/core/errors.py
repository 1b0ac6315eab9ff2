"""Mistakes that a user can mend. Commands, pages and the API each show them in their own way."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    field: str
    code: str
    message: str


class UserError(Exception):
    """Exit status 1 in a command, 400 in the API, a message on a page.

    The message suits all three. `flag` is the option that mends it, which only a command names.
    """

    status = 400
    default_code = "invalid"

    def __init__(self, message: str, *, field: str = "", code: str = "", flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag
        self.problems = [Problem(field, code or self.default_code, message)]


class Invalid(UserError):
    """Several problems at once, each with its field."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        problems = list(problems)
        super().__init__(" ".join(problem.message for problem in problems))
        self.problems = problems


class Conflict(UserError):
    """The request was made against a state that has since changed."""

    status = 409
    default_code = "stale"


class Unavailable(Exception):
    """Redis or the bucket failed. Status 1 in a command, 503 in a request, a retry in a job.

    Neither a UserError nor an OSError, which callers take to mean that one file is bad.
    """
