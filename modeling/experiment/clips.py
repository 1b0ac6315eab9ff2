"""Questions about video clips, and the frames that a model is shown."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from modeling.errors import ModelingError
from modeling.text import json_lines, read_text

SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}
NAME_KEYS = ("video", "video_name", "video_id")
LONGEST_EDGE = 1024


class Question(NamedTuple):
    text: str
    answers: tuple[str, ...] = ()


def clips_in(sources: Sequence[Path]) -> list[Path]:
    clips = []
    for source in sources:
        if not source.exists():
            raise ModelingError(f"{source} does not exist.")
        inside = (each for each in sorted(source.rglob("*")) if each.suffix.lower() in SUFFIXES)
        clips += [e for e in inside if not e.name.startswith(".")] if source.is_dir() else [source]
    if not clips:
        raise ModelingError(f"No clip was found: {', '.join(sorted(SUFFIXES))}.")
    return list(dict.fromkeys(clips))


def read_questions(
    path: Path, clips: Sequence[Path]
) -> tuple[dict[Path, list[Question]], list[dict[str, str]]]:
    """Each clip's questions, and the lines that were refused."""
    named = defaultdict(set)
    for clip in clips:
        # ActivityNet's files begin with v_, and MSVD-QA numbers its clips vid1, vid2 and so on.
        for name in (clip.name, clip.stem, *map(clip.stem.removeprefix, ("v_", "vid"))):
            named[name].add(clip)
    questions, refused = defaultdict(list), []
    for number, line in json_lines(read_text(path)):
        try:
            name, question = _parsed(json.loads(line))
            if len(found := named[name.replace("\\", "/").rpartition("/")[2]]) != 1:
                raise ModelingError(f"{len(found)} of the clips are named {name[:100]!r}.")
            questions[next(iter(found))].append(question)
        except (ValueError, RecursionError):
            refused.append({"where": f"line {number}", "reason": "It is not valid JSON."})
        except ModelingError as error:
            refused.append({"where": f"line {number}", "reason": str(error)})
    return dict(questions), refused


def _parsed(row: Any) -> tuple[str, Question]:
    given = {k.lower(): v for k, v in row.items()} if isinstance(row, Mapping) else {}
    name = next((given[key] for key in NAME_KEYS if key in given), None)
    answers = given.get("answers", given.get("answer"))
    texts = [name, given.get("question"), *(answers if isinstance(answers, list) else [answers])]
    if len(texts) < 3 or not all(type(each) in (str, int) and str(each).strip() for each in texts):
        raise ModelingError("It needs a video, a question, and an answer or a list of answers.")
    name, question, *answers = (str(each).strip() for each in texts)
    return name, Question(question, tuple(answers))


def frames(clip: Path, count: int) -> list[Image.Image]:
    """Upright, and evenly spread. It is decoded twice, since a stated length is often wrong."""
    total = sum(1 for _ in _decoded(clip))
    wanted = {int((n + 0.5) * total / count) for n in range(count)}
    pictures = []
    for n, frame in enumerate(_decoded(clip)):
        if n in wanted:
            pictures.append(frame.to_image().rotate(frame.rotation, expand=True))
            pictures[-1].thumbnail((LONGEST_EDGE, LONGEST_EDGE))
    if not pictures:
        raise ModelingError(f"{clip} has no frames.")
    return pictures


def _decoded(clip: Path) -> Iterator[Any]:
    import av

    try:
        # Without a protocol, a playlist that passes for a clip can open nothing else.
        with (
            clip.open("rb") as file,
            av.open(file, options={"protocol_whitelist": "none"}) as opened,
        ):
            yield from opened.decode(video=0)
    except (av.FFmpegError, IndexError, OSError):
        raise ModelingError(f"{clip} cannot be read as a video.") from None
