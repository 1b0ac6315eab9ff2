"""One photograph before and after a filter. Nothing of it is cached."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from modeling.attacks.saved import saved_guesses
from modeling.defences import ATTACKER_SUFFIX, IDENTITY
from modeling.edge.device import Device
from modeling.edge.questions import LONGEST_ANSWER
from modeling.reporting.plots import tinted

SHOWN_SIDE, GAP = 640, 12


def try_filter(
    device: Device, path: Path, picture: Image.Image, questions: Sequence[str]
) -> tuple[dict[str, Any], Image.Image]:
    """The result, and the two pictures side by side. `path` is the filter's."""
    raw, protected = device.protect(picture)
    # Each alone, as a server would get it: rounding in a batch can change an answer.
    before, after = (
        device.source.answer([each], [questions], LONGEST_ANSWER)[0]
        for each in (raw, protected.image)
    )
    answers = [
        {"question": question, "before": old, "after": new}
        for question, old, new in zip(questions, before, after, strict=True)
    ]
    known = saved_guesses(path.with_name(IDENTITY + ATTACKER_SUFFIX), raw.tokens)
    left = saved_guesses(path.with_suffix(ATTACKER_SUFFIX), protected.image.tokens)
    guesses = [{"attribute": k, "before": known.get(k), "after": each} for k, each in left.items()]
    removed: dict[str, Any] = {"kind": device.filter.kind, "boxes": list(protected.painted)}
    pair = [_small(picture), _small(protected.picture)]
    if not device.changes_pixels:
        removed |= {"columns": raw.columns, "shares": raw.moves(protected.image)}
        pair[1] = tinted(pair[1], removed["shares"], raw.columns)
    both = Image.new("RGB", (2 * pair[0].width + GAP, pair[0].height), "white")
    for n, each in enumerate(pair):
        both.paste(each, (n * (each.width + GAP), 0))
    removed["summary"] = _summary(removed)
    return {"answers": answers, "removed": removed, "attacker": guesses}, both


def _small(picture: Image.Image) -> Image.Image:
    copy = picture.copy()
    copy.thumbnail((SHOWN_SIDE, SHOWN_SIDE))
    return copy


def _summary(removed: dict[str, Any]) -> str:
    if shares := removed.get("shares"):
        far = sum(share > 0.5 for share in shares)
        return (
            f"Tokens moved by {sum(shares) / len(shares):.0%} of their length on average, and "
            f"{far} of the {len(shares)} by over half."
        )
    if removed["kind"] != "redact":
        return "Every pixel was changed a little, and nothing was painted out."
    places = [
        f"{left:.0%}–{right:.0%} across and {top:.0%}–{bottom:.0%} down"
        for left, top, right, bottom in removed["boxes"]
    ]
    return f"Painted out: {'; '.join(places)}." if places else "No evidence was found to paint out."
