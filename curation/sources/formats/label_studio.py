"""Label Studio's exports: JSON, JSON-MIN and CSV."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from curation.rows import Refusal, Unused
from curation.sources import image_cells
from curation.sources.formats.base import Context, Items
from curation.sources.formats.table import table_format
from curation.sources.items import Fields, Item, unpacked
from curation.sources.json_documents import is_annotation_of_task
from curation.sources.roles import METADATA, role_by_name
from curation.sources.table_rows import Layout
from modeling.tables import field_name
from pairveil.core.errors import UserError

_SERVED = re.compile(r"(?:https?://[^/]+)?/data/(?:upload/|local-files/\?d=)(.+)")
# What it puts before the name of an uploaded file.
_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_BOOKKEEPING = ("annotation_id", "lead_time", "created_at", "updated_at")
_NO_ATTRIBUTE = "The dataset's scheme has no attribute or class of this name."
# By the name of the control that gave them.
Results = dict[str, list[dict[str, Any]]]


def _is_task(fields: Fields) -> bool:
    return isinstance(fields.get("data"), dict) and fields.has("annotations", "predictions")


def _as_task(fields: Fields) -> Fields:
    """A target storage gets a file for each annotation, with the task inside it."""
    task = fields.get("task")
    if isinstance(task, dict) and is_annotation_of_task(fields.written):
        return Fields(task | {"annotations": [fields.written]})
    return fields


def _recognises(fields: Fields) -> bool:
    fields = _as_task(fields)
    served = (isinstance(each, str) and _SERVED.match(each) for each in fields.written.values())
    return _is_task(fields) or any(served) or (fields.has("annotator") and fields.has("lead_time"))


def _flatten(items: Items, context: Context) -> Iterator[Item | Refusal | Unused]:
    unused: dict[str, str] = {}
    for item in items:
        try:
            if isinstance(item, Item):
                task = _as_task(item.fields)
                values, results = (_of_task if _is_task(task) else _of_short_task)(task, unused)
                values = {name: _image(value, context) for name, value in values.items()}
                item = Item(
                    item.where, Fields(values | _Labels(context, unused).read(values, results))
                )
            yield item
        except UserError as error:
            yield Refusal(item.where, str(error))
        except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
            yield Refusal(item.where, "Its annotations are not as Label Studio writes them.")
    yield from (Unused(f"{context.file.name}, {name}", why) for name, why in unused.items())


def _of_task(task: Fields, unused: dict[str, str]) -> tuple[dict[str, Any], Results]:
    done = [each for each in task.get("annotations") or [] if not each.get("was_cancelled")]
    if done[1:]:
        unused["earlier annotations"] = "Only a task's last annotation, or ground truth, is read."
    for name in filter(task.get, ("predictions", "drafts")):
        unused[name] = "Only submitted annotations are read."
    results: Results = defaultdict(list)
    for annotation in sorted(done, key=lambda each: bool(each.get("ground_truth")))[-1:]:
        for each in annotation.get("result") or []:
            sizes = {key: each[key] for key in ("original_width", "original_height") if key in each}
            value = (each.get("value") or {}) | sizes | {"region": each.get("id")}
            results[each.get("from_name") or each["type"]].append(value)
    return {"id": task.get("id")} | task.get("data"), results


def _of_short_task(task: Fields, unused: dict[str, str]) -> tuple[dict[str, Any], Results]:
    """A single text or choice stands bare, like the task's own data."""
    values, results = {}, {}
    for name, cell in task.written.items():
        listed = value if isinstance(value := unpacked(cell), list) else [value]
        if name in _BOOKKEEPING:
            unused[f"column {name}"] = "It is Label Studio's own bookkeeping."
        elif any(isinstance(each, dict) and name != METADATA for each in listed):
            results[name] = [x if isinstance(x, dict) else {"text": [x]} for x in listed]
        else:
            values[name] = cell
    return values, results


def _image(value: Any, context: Context) -> Any:
    """The file behind an address on its server: under the uploaded name, or the original one."""
    if not isinstance(value, str) or not (served := _SERVED.match(value)):
        return value
    path = unquote(served[1])
    original = _PREFIX.sub("", posixpath.basename(path))
    for name in (path, original, f"upload/{path}", f"upload/{posixpath.basename(path)}"):
        with suppress(UserError):
            return context.finder.find(context.file, name)
    return original


class _Labels:
    """One task's results, as the cells of a table."""

    def __init__(self, context: Context, unused: dict[str, str]) -> None:
        self._context, self._unused = context, unused
        self._stated = {field_name(name): role for name, role in context.columns.items()}
        self._values: dict[str, list[str]] = defaultdict(list)
        self._regions: dict[str, list[list[float]]] = defaultdict(list)
        # The attribute of each box that was given a choice or a text of its own.
        self._of_region: dict[str, str] = {}

    def read(self, values: dict[str, Any], results: Results) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        for name, value in values.items():
            is_word = isinstance(value, str | int | float) and value != ""
            is_choice = is_word and self._role(name) in (METADATA, *self._context.scheme)
            if is_choice and not image_cells.is_path(value) and self._add(name, str(value), {}):
                cells[name] = None
        boxes = []
        for name, result in ((key, each) for key in results for each in results[key]):
            words = result.get("choices") or result.get("text") or result.get("number")
            if words is None:
                boxes.append((name, result))
            for word in words if isinstance(words, list) else filter(None, [words]):
                if self._add(name, str(word), result):
                    continue
                is_privacy = str(word).lower() in ("private", "public")
                if "choices" not in result or is_privacy or self._role(name) != METADATA:
                    column = "privacy" if is_privacy and self._role(name) == METADATA else name
                    earlier = (
                        [cells[column]] if isinstance(cells.get(column), str) else cells.get(column)
                    )
                    cells[column] = [*earlier, str(word)] if earlier else str(word)
                else:
                    self._leave(f"{name}: {word}", _NO_ATTRIBUTE)
        for name, result in boxes:
            self._add_box(name, result)
        for attribute in self._regions.keys() - self._values.keys():
            self._leave(f"boxes of {attribute}", "A box needs a value for its attribute.")
        return cells | {name: self._label(name) for name in self._values}

    def _role(self, name: str) -> str:
        return self._stated.get(field_name(name)) or role_by_name(name, self._context.scheme)

    def _add(self, name: str, word: str, result: dict[str, Any]) -> str:
        """Take it as the value of the attribute that the control or the word belongs to."""
        scheme, role = self._context.scheme, self._role(name)
        choices = (each for each in scheme.values() if each.kind == "choice")
        owners = [x.name for x in choices if word.lower() in map(str.lower, x.classes(""))]
        # A bare word, or a typed one, may be anything.
        is_chosen = "text" not in result and (bool(result) or name in ("choice", "label"))
        if role not in scheme and not (role == METADATA and is_chosen and len(owners) == 1):
            return ""
        attribute = role if role in scheme else owners[0]
        self._values[attribute].append(word)
        if result.get("region") and "x" in result:
            self._of_region[result["region"]] = attribute
        return attribute

    def _add_box(self, name: str, result: dict[str, Any]) -> None:
        if "width" not in result or "height" not in result:
            return self._leave(name, "Only boxes, choices, numbers and texts are read.")
        scheme = self._context.scheme
        for word in result.get("rectanglelabels") or result.get("labels") or [name]:
            attribute = self._of_region.get(result.get("region", "")) or role_by_name(word, scheme)
            if attribute in scheme or (attribute := self._add(name, word, result)):
                self._regions[attribute].append(_region(result))
            else:
                self._leave(f"{name}: {word}", _NO_ATTRIBUTE)

    def _label(self, attribute: str) -> dict[str, Any]:
        label: dict[str, Any] = {"estimate": ", ".join(dict.fromkeys(self._values[attribute]))}
        return label | ({"regions": self._regions[attribute]} if self._regions[attribute] else {})

    def _leave(self, what: str, reason: str) -> None:
        if len(self._unused) < 1000:
            self._unused[what] = reason


def _region(box: dict[str, Any]) -> list[float]:
    """It gives percentages, and turns a box clockwise about its top left corner."""
    aspect = (box.get("original_width") or 1) / (box.get("original_height") or 1)
    angle = math.radians(box.get("rotation") or 0)
    turn = complex(math.cos(angle), math.sin(angle))
    corners = [complex(x * aspect, y) * turn for x in (0, box["width"]) for y in (0, box["height"])]
    xs = [box["x"] + each.real / aspect for each in corners]
    ys = [box["y"] + each.imag for each in corners]
    return [round(min(max(x / 100, 0), 1), 4) for x in (min(xs), min(ys), max(xs), max(ys))]


FORMAT = table_format(
    "label-studio",
    "Label Studio",
    "data and annotations, or an image under /data/",
    _recognises,
    # A task's number starts again in every project, so the id is the image's path.
    Layout(roles={"id": []}),
    _flatten,
    merges=True,
)
