"""Check each part that a site depends on, and say how to mend it."""

import os
import shutil
import uuid
from collections.abc import Callable
from importlib.util import find_spec
from typing import Literal, NamedTuple

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error as DatabaseError
from django.db import connection

from annotations.llm.endpoint import check_endpoint
from curation.models import Image
from modeling.cli import ML_PACKAGES
from pairveil import database
from pairveil.accounts.site_key import KEYS_DIFFER, keys_match_database
from pairveil.errors import UserError
from pairveil.jobs.models import QUEUES, Worker

LOW_DISK_BYTES = 1024**3
IMAGES_SAMPLED = 20
REDDIT_SETTINGS = ("REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET", "REDDIT_USER_AGENT")


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "note", "problem"]
    message: str


class Note(Exception):
    """Something optional is not set up."""


def examine() -> list[Finding]:
    parts: dict[str, Callable[[], str]] = {
        "data folder": _data_folder,
        "database": _database,
        "keys": _keys,
        "storage": _storage,
        "broker": _broker,
        "workers": _workers,
        "llm": _llm,
        "reddit": _reddit,
        "training": _training,
        "settings": _settings,
    }
    return [_examine(name, check) for name, check in parts.items()]


def _examine(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except Note as note:
        return Finding(name, "note", str(note))
    except UserError as error:
        return Finding(name, "problem", str(error))
    except DatabaseError:
        return Finding(name, "note", "Not checked: mend the database first.")


def _data_folder() -> str:
    home = settings.PAIRVEIL_HOME
    free = shutil.disk_usage(home).free
    if not os.access(home, os.W_OK):
        raise UserError(f"{home} cannot be written. Mend its owner, or set PAIRVEIL_HOME.")
    if free < LOW_DISK_BYTES:
        raise UserError(f"Only {free // 1024**2} MB are free in {home}. Make room on that disk.")
    if os.name == "posix" and home.stat().st_mode & 0o007:
        raise Note(f"Other users of this machine can look into {home}. Run: chmod o-rwx {home}")
    return f"{home}, with {free // 1024**3} GB free."


def _database() -> str:
    try:
        database.ensure_ready()
    except DatabaseError as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"{reason}. Start the database, or correct DATABASE_URL.") from None
    return f"{connection.display_name}, up to date."


def _keys() -> str:
    if not keys_match_database():
        raise UserError(KEYS_DIFFER)
    return "They are the ones that this database was made with."


def _storage() -> str:
    newest = list(Image.objects.order_by("-pk")[:IMAGES_SAMPLED])
    try:
        probe = default_storage.save(f"doctor-{uuid.uuid4().hex}", ContentFile(b"probe"))
        default_storage.open(probe).close()
        default_storage.delete(probe)
        missing = sum(not default_storage.exists(image.path) for image in newest)
    # boto3's errors share no base class with the file system's.
    except Exception as error:
        raise UserError(
            f"A file could not be stored ({error}). Check the data folder's disk, or "
            "PAIRVEIL_S3_BUCKET and the AWS_* settings."
        ) from None
    if missing:
        raise UserError(
            f"{missing} of the newest {len(newest)} images have no file here. Every process "
            "needs the same shared PAIRVEIL_HOME, or the same PAIRVEIL_S3_BUCKET."
        )
    return "Files can be written, read and removed."


def _broker() -> str:
    if not settings.REDIS_URL:
        return "None needed: without REDIS_URL, `pairveil serve` runs the jobs."
    import redis

    try:
        with redis.from_url(settings.REDIS_URL, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise UserError(f"{error} Start Redis, or correct REDIS_URL.") from None
    return "Redis answers."


def _workers() -> str:
    served = Worker.served_queues()
    if not (unserved := [queue for queue in QUEUES if queue not in served]):
        return "Every queue has a worker."
    if not settings.REDIS_URL:
        raise Note("No server is running. Commands do their own jobs; `pairveil serve` the rest.")
    message = f"No worker for: {', '.join(unserved)}. Run: pairveil worker -Q {' '.join(unserved)}"
    # Erasure and the daily Reddit check depend on the default queue.
    raise UserError(message) if "default" in unserved else Note(message)


def _llm() -> str:
    if not (description := check_endpoint()):
        raise Note("No endpoint, so no proposals. Set OPENAI_BASE_URL and PAIRVEIL_LLM_MODEL.")
    return description


def _reddit() -> str:
    unset = [name for name in REDDIT_SETTINGS if not os.environ.get(name)]
    if unset:
        raise Note(f"Crawling is off. To crawl, set {', '.join(unset)}.")
    return "Credentials are set. They are tried at the first crawl."


def _training() -> str:
    if not all(map(find_spec, ML_PACKAGES)):
        raise Note('This machine cannot train. To train here, run in a clone: pip install ".[ml]"')
    return "The ml extra is installed."


def _settings() -> str:
    if settings.PRODUCTION:
        found = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
        if found:
            raise UserError(" ".join(each.msg for each in found))
        return f"Production mode, at {settings.PAIRVEIL_URL}."
    if settings.PAIRVEIL_URL:
        raise Note("Passwords and images travel unencrypted. Give PAIRVEIL_URL an https address.")
    return "Local mode: the site answers to localhost only. Set PAIRVEIL_URL to serve a team."
