"""Photographs of COCO train2014, each with one question of VQAv2. A list holds question ids."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import ijson

from benchmarks.sets.photos import Photo, files_in, is_image, listed, require_all
from modeling.errors import ModelingError

QUESTIONS = "v2_OpenEnded_mscoco_train2014_questions.json"
ANNOTATIONS = "v2_mscoco_train2014_annotations.json"
# COCO 2017 has the same photographs, without the prefix.
IMAGE_NAME = re.compile(r"(?:COCO_train2014_)?(\d{12})")


def vqa_photos(name: str, sources: Sequence[Path]) -> list[Photo]:
    rows, files = listed(name), files_in(sources)
    questions = _entries(files, QUESTIONS, "questions", rows)
    annotations = _entries(files, ANNOTATIONS, "annotations", rows)
    names = ((IMAGE_NAME.fullmatch(path.stem), path) for path in filter(is_image, files))
    images = {str(int(found[1])): path for found, path in names if found}
    image_of = {id: str(questions[id]["image_id"]) for id in rows}
    require_all(list(image_of.values()), images, "COCO images")
    return [
        Photo(
            id=id,
            path=images[image_of[id]],
            group=image_of[id],
            side=row["side"],
            label=row.get("label", ""),
            question=questions[id]["question"],
            answers=[each["answer"] for each in annotations[id]["answers"]],
        )
        for id, row in rows.items()
    ]


def _entries(files: Sequence[Path], name: str, key: str, ids: Collection[str]) -> dict[str, Any]:
    path = next((each for each in files if each.name == name), None)
    if path is None:
        raise ModelingError(f"VQAv2's {name} was not found. For your own photographs, give --own.")
    try:
        with path.open("rb") as file:
            entries = (
                (str(each["question_id"]), each) for each in ijson.items(file, f"{key}.item")
            )
            found = {id: each for id, each in entries if id in ids}
    except (ijson.JSONError, KeyError, TypeError):
        raise ModelingError(f"{path} is damaged. Download it again.") from None
    require_all(list(ids), found, key)
    return found
