"""The private folder that holds all of a site's state, and the keys kept in it."""

import json
import secrets
from pathlib import Path

from filelock import FileLock

from modeling.files import home_folder, write_json
from pairveil.core.errors import UserError

KEYS_FILE = "keys.json"
KEYS_FORMAT_VERSION = 1


def open_home() -> Path:
    home = home_folder()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"The data folder {home} cannot be made ({error.strerror}). Set PAIRVEIL_HOME to a "
            "folder that you can write."
        ) from None
    return home


def read_keys(home: Path) -> dict[str, str]:
    """`secret` signs sessions and links; `author` hashes authors and must never change."""
    path = home / KEYS_FILE
    if not path.exists():
        with FileLock(home / "setup.lock"):
            if not path.exists():
                write_json(path, _new_keys())
    try:
        keys = json.loads(path.read_bytes())
        return {name: keys[name] for name in ("secret", "author")}
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged. Put it back from a backup.") from None


def _new_keys() -> dict[str, object]:
    return {
        "format_version": KEYS_FORMAT_VERSION,
        "secret": secrets.token_urlsafe(48),
        "author": secrets.token_urlsafe(48),
    }
