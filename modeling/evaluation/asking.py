"""Ask a source model every question about a set of records."""

from collections.abc import Sequence
from itertools import chain

from PIL import Image

from modeling.evaluation.answers import Answers, file_answers, questions
from modeling.evaluation.parsing import parse_utility
from modeling.evaluation.prompts import Prompts, prompt_set
from modeling.evaluation.rubric import Rubric
from modeling.memory import in_batches
from modeling.progress import Progress
from modeling.release import Example
from modeling.settings import Settings
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel

IMAGES_AT_ONCE = 16
PROMPTS_PER_BLANK = 8
# Models with fewer parameters get the short prompts.
STRUCTURED_FROM = 1_500_000_000


def prompts_for(source: SourceModel, settings: Settings, rubric: Rubric) -> Prompts:
    large = source.parameter_count >= STRUCTURED_FROM
    structured = large if settings.prompts == "auto" else settings.prompts == "structured"
    return prompt_set(rubric, structured=structured, thinking_tokens=settings.thinking_tokens)


def ask(
    source: SourceModel,
    examples: Sequence[Example],
    images: Sequence[EncodedImage],
    prompts: Prompts,
    progress: Progress,
) -> list[Answers]:
    asked = [questions(example, prompts) for example in examples]
    replies = _replies(source, images, asked, prompts, progress)
    return [file_answers(each, prompts, got) for each, got in zip(examples, replies, strict=True)]


def ask_for_references(
    source: SourceModel,
    examples: Sequence[Example],
    images: Sequence[EncodedImage],
    prompts: Prompts,
    progress: Progress,
) -> dict[str, str]:
    """By id, the answer to each record's question alone, to stand in for a true one."""
    asked = [[prompts.utility(example.question)] for example in examples]
    replies = _replies(source, images, asked, prompts, progress)
    return {e.id: parse_utility(reply) for e, (reply,) in zip(examples, replies, strict=True)}


def blank_picture() -> Image.Image:
    return Image.new("RGB", (512, 512), "grey")


def ask_about_blank(
    source: SourceModel, examples: Sequence[Example], prompts: Prompts, progress: Progress
) -> list[Answers]:
    """The answers with a plain grey image: what the wording of the questions gives away."""
    blank = source.encode(blank_picture())
    asked = [questions(example, prompts) for example in examples]
    distinct = list(dict.fromkeys(text for each in asked for text in each))
    size = PROMPTS_PER_BLANK
    rows = [distinct[start : start + size] for start in range(0, len(distinct), size)]
    replies = _replies(source, [blank] * len(rows), rows, prompts, progress)
    reply = dict(zip(distinct, (text for row in replies for text in row), strict=True))
    return [
        file_answers(example, prompts, [reply[text] for text in each])
        for example, each in zip(examples, asked, strict=True)
    ]


def _replies(
    source: SourceModel,
    images: Sequence[EncodedImage],
    asked: Sequence[Sequence[str]],
    prompts: Prompts,
    progress: Progress,
) -> list[list[str]]:
    # Rows of a like length share a batch, so that little of it is padding.
    order = sorted(
        range(len(images)),
        key=lambda n: len(images[n].tokens) + sum(map(source.prompt_length, asked[n])),
    )
    room = prompts.max_answer_tokens

    def answer(batch: Sequence[int]) -> list[list[str]]:
        nonlocal room
        shown, texts = [images[n] for n in batch], [asked[n] for n in batch]
        said = source.answer(shown, texts, room)
        if room < prompts.thinking_tokens and any("<think>" in t for each in said for t in each):
            room = prompts.thinking_tokens
            said = source.answer(shown, texts, room)
        progress.advance(len(batch))
        return said

    said = chain.from_iterable(in_batches(answer, order, IMAGES_AT_ONCE))
    replies = dict(zip(order, said, strict=True))
    return [replies[n] for n in range(len(images))]
