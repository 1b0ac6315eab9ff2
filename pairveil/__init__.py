"""Pairveil: build an audited image-privacy benchmark, and train defences on it."""

__version__ = "0.1.0"

APP_LABELS = ("accounts", "jobs", "curation", "annotations", "audits", "exports")
