"""Argument types, options and environment variables that the commands share."""

import argparse
import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError


def number(kind: type, low: float, high: float, wanted: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        with suppress(ValueError):
            if low <= kind(text) <= high:
                return kind(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return parse


whole = number(int, 0, 2**31 - 1, f"a whole number from 0 to {2**31 - 1}")
positive = number(int, 1, 2**31 - 1, "a whole number above 0")
positive_float = number(float, math.ulp(0), math.nextafter(math.inf, 0), "a number above 0")


def env_number(name: str, default: float) -> float:
    try:
        return float(positive_float(os.environ.get(name) or str(default)))
    except argparse.ArgumentTypeError:
        raise ModelingError(f"{name} must be a number above zero.") from None


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets the results")


def add_release(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", type=Path, metavar="RELEASE_DIR", help="made by pairveil export")
    add_out(parser)
