"""The words in which files give a private/public label and its side of a split."""

from pairveil.core.errors import UserError

_SIDES = {
    "": "",
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "dev": "validation",
    "test": "test",
    "testing": "test",
}
_PRIVATE = {"1": True, "private": True, "true": True, "0": False, "public": False, "false": False}


def read_side(text: str) -> str:
    try:
        return _SIDES[text.strip().lower()]
    except KeyError:
        raise UserError(f"The split is {text[:40]!r}. Write train, validation or test.") from None


def read_private(text: str) -> bool:
    try:
        return _PRIVATE[text.strip().lower().removesuffix(".0").removesuffix(",0")]
    except KeyError:
        raise UserError(
            f"The privacy is {text[:40]!r}. Write 1 for private, 0 for public."
        ) from None
