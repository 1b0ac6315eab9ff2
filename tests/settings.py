"""The product's settings, cut off from the developer's own site and services."""

import atexit
import gc
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="pairveil-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in list(os.environ):
    if _name.startswith(("PAIRVEIL_", "OPENAI_", "REDDIT_", "REDIS_URL")):
        del os.environ[_name]
os.environ["PAIRVEIL_HOME"] = _home
# Test processes run side by side, and torch's threads would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# As the command does: the default scans every 700 objects.
gc.set_threshold(20_000)
# Playwright's synchronous API leaves an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from pairveil.settings import *  # noqa: E402, F403
from pairveil.settings import DATABASES  # noqa: E402

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if _database["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads contend as they do in use.
    _database["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"pairveil_test_{os.getpid()}"}
    _database.setdefault("OPTIONS", {})["options"] = "-c synchronous_commit=off"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
