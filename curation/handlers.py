"""Imports the modules that register this app's erasure handlers and stored files."""

from curation import needed_files  # noqa: F401
from curation.importing import upload_files  # noqa: F401
