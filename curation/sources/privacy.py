"""The words in which files give a private/public label and its split."""

from pairveil.core.errors import UserError

_SPLITS = {
    "train": ("train", "training"),
    "validation": ("val", "valid", "validation", "dev"),
    "test": ("test", "testing"),
}
_PRIVATE = {
    **dict.fromkeys(("1", "private", "true", "yes"), True),
    **dict.fromkeys(("0", "public", "false", "no"), False),
}


def split_named(text: str) -> str:
    """Blank for any other word."""
    return next((split for split, names in _SPLITS.items() if text.strip().lower() in names), "")


def read_split(text: str) -> str:
    if (split := split_named(text)) or not text.strip():
        return split
    raise UserError(f"The split is {text[:40]!r}. Write train, validation or test.")


def read_private(text: str) -> bool:
    try:
        return _PRIVATE[text.strip().lower().removesuffix(".0").removesuffix(",0")]
    except KeyError:
        raise UserError(
            f"The privacy is {text[:40]!r}. Write 1 for private, 0 for public."
        ) from None
