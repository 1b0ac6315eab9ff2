"""What a test needs from the machine: a reasoned skip for a user, and a failure in CI."""

import importlib
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def shared(relative=""):
    path = SHARED / relative
    if not path.exists():
        missing(f"../shared/{relative} is not beside the checkout")
    return path


def program(*names):
    for name in names:
        if found := shutil.which(name):
            return found
    missing(f"{names[0]} is not on PATH")


def module(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        without_ml(f"{name} is not installed")


def without_ml(reason):
    """CI's first pass lacks the ml extra on purpose. Its second runs what the first skipped."""
    if os.environ.get("ML"):
        missing(reason)
    pytest.skip(f"{reason}: run `make test ML=1`", allow_module_level=True)
