"""What each column of a table stands for."""

from collections.abc import Iterable
from dataclasses import dataclass

ROLES = (
    *("image", "id", "caption", "question", "answers", "author", "group", "split", "private"),
    *("metadata", "ignore"),
)


@dataclass(frozen=True)
class Columns:
    file: str
    # Each column's role, in the file's order.
    roles: dict[str, str]


def role_names(attributes: Iterable[str]) -> list[str]:
    """A column of labels has its attribute's name for a role."""
    return list(dict.fromkeys([*ROLES, *attributes]))
