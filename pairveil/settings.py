"""Every setting comes from the environment. `docs/settings.md` lists them."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from modeling.arguments import env_number
from pairveil import __version__
from pairveil.core.data_folder import open_home, read_keys
from pairveil.core.errors import UserError

PACKAGE = Path(__file__).resolve().parent
PAIRVEIL_HOME = open_home()
_keys = read_keys(PAIRVEIL_HOME)
SECRET_KEY = _keys["secret"]
AUTHOR_KEY = _keys["author"]
DEBUG = False

# The address that people type. An https address turns on production mode.
PAIRVEIL_URL = os.environ.get("PAIRVEIL_URL", "").rstrip("/")
_address = urlsplit(PAIRVEIL_URL)
if PAIRVEIL_URL and (_address.scheme not in ("http", "https") or not _address.hostname):
    raise UserError("PAIRVEIL_URL must look like https://pairveil.example.org")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_address.hostname])]
CSRF_TRUSTED_ORIGINS = [PAIRVEIL_URL] if PAIRVEIL_URL else []
PRODUCTION = _address.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PRODUCTION
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = PRODUCTION
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if PRODUCTION else 0
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^readyz$"]

REDIS_URL = os.environ.get("REDIS_URL", "")
# How long after a worker dies its job is handed to another.
JOB_LEASE_SECONDS = env_number("PAIRVEIL_JOB_LEASE_SECONDS", 45)
# How long an audit seat is kept for someone who has gone quiet.
SEAT_LEASE_SECONDS = env_number("PAIRVEIL_SEAT_LEASE_SECONDS", 900)

REDDIT_CLIENT_ID = os.environ.get("REDDIT_CLIENT_ID", "")
REDDIT_CLIENT_SECRET = os.environ.get("REDDIT_CLIENT_SECRET", "")
REDDIT_USER_AGENT = os.environ.get("REDDIT_USER_AGENT") or f"pairveil/{__version__}"
REDDIT_URL = os.environ.get("REDDIT_URL", "").rstrip("/") or "https://www.reddit.com"
REDDIT_OAUTH_URL = os.environ.get("REDDIT_OAUTH_URL", "").rstrip("/") or "https://oauth.reddit.com"

LLM_BASE_URL = os.environ.get("OPENAI_BASE_URL", "").strip()
LLM_API_KEY = os.environ.get("OPENAI_API_KEY", "").strip()
LLM_MODEL = os.environ.get("PAIRVEIL_LLM_MODEL", "").strip()
LLM_TIMEOUT = env_number("PAIRVEIL_LLM_TIMEOUT", 120)
LLM_CONCURRENCY = max(1, int(env_number("PAIRVEIL_LLM_CONCURRENCY", 4)))
LLM_MAX_TOKENS = max(1, int(env_number("PAIRVEIL_LLM_MAX_TOKENS", 1500)))
LLM_TRIES = max(1, int(env_number("PAIRVEIL_LLM_TRIES", 3)))
LLM_IMAGE_SIDE = max(1, int(env_number("PAIRVEIL_LLM_IMAGE_SIDE", 1024)))
LLM_INPUT_PRICE, LLM_OUTPUT_PRICE = (
    env_number(_name, 0) if os.environ.get(_name) else None
    for _name in ("PAIRVEIL_LLM_INPUT_PRICE", "PAIRVEIL_LLM_OUTPUT_PRICE")
)
LLM_CAP_NAME = os.environ.get("PAIRVEIL_LLM_CAP_NAME") or "max_completion_tokens"
if LLM_CAP_NAME not in ("max_completion_tokens", "max_tokens"):
    raise UserError("PAIRVEIL_LLM_CAP_NAME must be max_completion_tokens or max_tokens.")
LLM_STYLE = os.environ.get("PAIRVEIL_LLM_STYLE") or "json"
if LLM_STYLE not in ("json", "short"):
    raise UserError("PAIRVEIL_LLM_STYLE must be json or short.")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "pairveil.core",
    "pairveil.core.accounts",
    "pairveil.core.jobs",
    "curation",
    "annotations",
    "audits",
    "exports",
    "pairveil.site",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "pairveil.core.middleware.private_by_default",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "pairveil.core.accounts.receipts.run_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "pairveil.urls"

# A wheel ships the templates inside the package; a checkout keeps them at its root.
_templates = PACKAGE / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_templates if _templates.is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "pairveil.site.navigation.navigation",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "pairveil.core.templatetags.ui",
            ],
        },
    }
]
FORM_RENDERER = "pairveil.core.forms.Renderer"


def _database() -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": PAIRVEIL_HOME / "pairveil.sqlite3",
    }
    if url:
        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            raise UserError("DATABASE_URL must look like postgres://user@host/database") from None
    if database["ENGINE"].endswith("sqlite3"):
        database["ENGINE"] = "pairveil.core.sqlite3"
        # IMMEDIATE makes writers queue where they would fail; secure_delete makes erasure real.
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        }
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "pairveil.core.storage.PrivateFolder",
        "OPTIONS": {"location": PAIRVEIL_HOME / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("PAIRVEIL_S3_BUCKET"):
    if not find_spec("storages"):
        raise UserError('PAIRVEIL_S3_BUCKET needs the s3 extra. In a clone: pip install ".[s3]"')
    # boto3 reads the endpoint, region and keys from its own AWS_* variables.
    STORAGES["default"] = {
        "BACKEND": "pairveil.core.bucket.Bucket",
        "OPTIONS": {"bucket_name": _bucket, "timeout": env_number("PAIRVEIL_S3_TIMEOUT", 10)},
    }
DATA_UPLOAD_MAX_NUMBER_FILES = 500
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "pairveil.core.storage.NamelessUploadHandler",
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "start"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
CSRF_FAILURE_VIEW = "pairveil.core.error_pages.stale_form"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "pairveil.core.accounts.tokens.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["pairveil.core.api.StorableJSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "pairveil.core.api.IgnoreAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "pairveil.core.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "pairveil.core.api.reply_with_errors",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Pairveil",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "PATH_CONVERTER_OVERRIDES": {"id": int},
    "SCHEMA_PATH_PREFIX": r"/api/v1/datasets/\{dataset\}",
}

TIME_ZONE = os.environ.get("PAIRVEIL_TIME_ZONE", "UTC")
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "pairveil.core.logs.ContentFreeFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
    },
}
