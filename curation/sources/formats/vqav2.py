"""VQAv2: a file of questions and a file of their answers, joined on question_id."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice

from curation.rows import Refusal, Row
from curation.sources import metadata
from curation.sources.containers import read_items
from curation.sources.folders import File
from curation.sources.formats.base import Context, Format, Items, Rows, row_by_row
from curation.sources.items import Fields, Item
from curation.sources.roles import USUAL
from pairveil.core.errors import UserError

QUESTION_ID = "question_id"
_SPLITS = ("train2014", "val2014")
_SPLIT = re.compile(r"(?:train|val|test(?:-dev)?)20\d\d")
_TEXTVQA_FIELDS = ("answers", "set_name", "question_tokens", "image_classes", "flickr_300k_url")


def _is_annotation(fields: Fields) -> bool:
    return fields.has(QUESTION_ID) and fields.has("answers") and not fields.has("question")


def _is_question(fields: Fields) -> bool:
    is_bare = not fields.has(*_TEXTVQA_FIELDS, "answer", *USUAL["image"])
    image_id = str(fields.get("image_id")).removesuffix(".0")
    return is_bare and fields.has("question") and image_id.isdecimal()


def _recognises(fields: Fields) -> bool:
    return _is_question(fields) or (_is_annotation(fields) and fields.has("multiple_choice_answer"))


def _read(items: Items, context: Context) -> Rows:
    first = list(islice(items, 20))
    items = chain(first, items)
    if any(isinstance(each, Item) and _is_annotation(each.fields) for each in first):
        questions = _partner(context, wants_questions=True)
        # Where both files were named, the other one does the work.
        if questions.address not in (each.address for each in context.companions):
            yield from _join(read_items(questions), items, context)
    else:
        yield from _join(items, read_items(_partner(context, wants_questions=False)), context)


def _split_of(file: File) -> str:
    return found[0] if (found := _SPLIT.search(file.base_name)) else ""


def _partner(context: Context, wants_questions: bool) -> File:
    """The other half: among the files that were named, or under its usual name beside this one."""
    split = _split_of(context.file)
    kind = (
        f"OpenEnded_mscoco_{split}_questions" if wants_questions else f"mscoco_{split}_annotations"
    )
    usual = [f"v2_{kind}.json", "questions.json" if wants_questions else "annotations.json"]
    files = {x.address: x for x in (*context.companions, *map(context.file.beside, usual))}
    # A renamed file has lost its split, so it is matched by its questions' ids.
    halves = [
        file
        for file in files.values()
        if file.exists() and (_split_of(file) == split or not (split and _split_of(file)))
        if _first_ids(file, wants_questions)
    ]
    own = _first_ids(context.file, not wants_questions)
    if halves:
        return max(halves, key=lambda file: len(own & _first_ids(file, wants_questions)))
    if wants_questions:
        raise UserError(
            "It holds only VQAv2's answers, and no file of their questions came with it."
        )
    raise UserError(
        "It holds only VQAv2's questions, and no file with their answers came with it. "
        "The test split has none, and cannot be used."
    )


def _first_ids(file: File, questions: bool) -> set[str]:
    """Empty unless it holds that half."""
    fits = _is_question if questions else _is_annotation
    try:
        first = (each.fields for each in islice(read_items(file), 20) if isinstance(each, Item))
        return {str(each.get(QUESTION_ID)).removesuffix(".0") for each in first if fits(each)}
    except UserError:
        return set()


def _join(questions: Items, annotations: Items, context: Context) -> Rows:
    # A nameless SQLite database is a temporary file, so 443,757 questions take no memory.
    with closing(sqlite3.connect("")) as index:
        index.execute("CREATE TABLE answers (question TEXT PRIMARY KEY, answers TEXT)")
        yield from _index(index, annotations)

        def to_row(item: Item, context: Context) -> Row:
            row = _question(item, context)
            query = "SELECT answers FROM answers WHERE question = ?"
            found = index.execute(query, [ascii(row.external_id)]).fetchone()
            row.answers, others = json.loads(found[0]) if found else ([], {})
            row.metadata |= others
            if not row.answers:
                raise UserError("The annotations file has no answers for this question.")
            return row

        yield from row_by_row(to_row)(questions, context)


def _index(index: sqlite3.Connection, annotations: Items) -> Iterator[Refusal]:
    for item in annotations:
        if isinstance(item, Refusal):
            yield item
            continue
        try:
            answers = item.fields.texts("answers", "answer", key="answer")
            others = metadata.others(item.fields, QUESTION_ID, "image_id", "answers", "answer")
            entry = (ascii(item.fields.id(QUESTION_ID)), json.dumps([answers, others], default=str))
            index.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", entry)
        except UserError as error:
            yield Refusal(item.where, str(error))


def _question(item: Item, context: Context) -> Row:
    number = item.fields.id("image_id").zfill(12)
    stated = item.header.get("data_subtype") or _split_of(context.file)
    splits = [stated] if stated else _SPLITS
    paths = [f"{folder}COCO_{each}_{number}.jpg" for each in splits for folder in (f"{each}/", "")]
    row = context.row(item, FORMAT.title, item.fields.id(QUESTION_ID), *paths)
    row.question, row.is_public = item.fields.required("question"), True
    row.metadata = metadata.others(item.fields, QUESTION_ID, "question")
    return row


FORMAT = Format(
    "vqav2", "VQAv2", "question_id, question and a numeric image_id", _recognises, _read
)
