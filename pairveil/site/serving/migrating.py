"""Migrate in a process of its own. It takes 30 MB or more, which every fork would then keep."""

from contextlib import suppress

from pairveil.core import database


def try_to_get_ready() -> None:
    # The command then tries once more itself, and reports what fails.
    with suppress(Exception):
        database.ensure_ready()
