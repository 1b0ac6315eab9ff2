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
from curation.erasure.services import notice
from curation.models import Dataset
from modeling.cli import ML_PACKAGES
from modeling.errors import ModelingError
from modeling.versions import require_supported_versions
from pairveil.core import database
from pairveil.core.accounts.site_key import KEYS_DIFFER, keys_match_database
from pairveil.core.errors import Unavailable, UserError
from pairveil.core.jobs.dispatch import no_worker_advice, unserved_queues
from pairveil.core.launcher.machine import USE_THE_CPU, survey_gpus
from pairveil.core.storage import describe_missing, missing_files

LOW_DISK_BYTES = 1024**3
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
        "erasure": _erasure,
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
    except (UserError, ModelingError, Unavailable) as error:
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
    probe = f"doctor-{uuid.uuid4().hex}"
    try:
        default_storage.save(probe, ContentFile(b"probe"))
        try:
            default_storage.open(probe).close()
        finally:
            default_storage.delete(probe)
        default_storage.listdir("")
    except OSError as error:
        raise UserError(f"A file could not be stored ({error}). Check the disk.") from None
    if missing := missing_files():
        raise UserError(
            f"{describe_missing(missing)} Every process needs the same shared PAIRVEIL_HOME, or "
            "the same PAIRVEIL_S3_BUCKET. If they are lost, copy them from a backup."
        )
    if getattr(default_storage, "keeps_old_versions", bool)():
        raise UserError("The bucket keeps old versions, so erased files live on. Turn that off.")
    return "Files can be written, read, listed and removed, and every row's file is there."


def _erasure() -> str:
    owing = Dataset.objects.exclude(owed_erasures=None)
    if problems := [
        f"{notice(each)} To try now: pairveil erase --finish --dataset {each}" for each in owing
    ]:
        raise UserError(" ".join(problems))
    return "None is owed."


def _broker() -> str:
    if not settings.REDIS_URL:
        return "None needed: without REDIS_URL, `pairveil serve` runs the jobs."
    from pairveil.core.jobs import broker

    broker.check()
    return "Redis takes messages."


def _workers() -> str:
    if not (unserved := unserved_queues()):
        return "Every queue has a worker."
    if not settings.REDIS_URL:
        raise Note("No server is running. Commands do their own jobs; `pairveil serve` the rest.")
    message = no_worker_advice(unserved)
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
    require_supported_versions()
    usable, faults = survey_gpus()
    if faults:
        raise UserError("\n".join([*faults, USE_THE_CPU]))
    return f"The ml extra is installed. It trains on {', '.join(usable.values()) or 'the CPU'}."


def _settings() -> str:
    if settings.PRODUCTION:
        found = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
        if found:
            raise UserError(" ".join(each.msg for each in found))
        return f"Production mode, at {settings.PAIRVEIL_URL}."
    if settings.PAIRVEIL_URL:
        raise Note("Passwords and images travel unencrypted. Give PAIRVEIL_URL an https address.")
    return "Local mode: the site answers to localhost only. Set PAIRVEIL_URL to serve a team."
