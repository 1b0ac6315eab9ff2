"""Imports the modules that declare this app's jobs."""

from curation.erasure import services  # noqa: F401
from curation.images import strays  # noqa: F401
from curation.importing import uploads  # noqa: F401
from curation.reddit import jobs  # noqa: F401
