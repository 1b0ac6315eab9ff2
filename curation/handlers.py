"""Imports the modules that register this app's erasure handlers."""

from curation.importing import upload_files  # noqa: F401
