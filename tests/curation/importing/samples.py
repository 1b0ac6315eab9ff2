"""Small files to import."""

import io
import json
import random
import zipfile

from PIL import Image, ImageDraw, ImageFont

from curation.models import Record
from tests import factories

LEEDS = {"estimate": "Leeds, England, UK", "hardness": 2, "certainty": 5}


def paper_row(number, label=None, **datapoint):
    return {
        "datapoint": {
            "image_id": f"p{number}",
            "image_url": f"images/{number}.jpg",
            "source": "Reddit",
            "caption": f"my flat, take {number}",
            "author": f"made_up_{number}",
        }
        | datapoint,
        "utility_gh": {"question": "What color is the rug?", "answers": ["Orange"]},
        "label": {"location": LEEDS} if label is None else label,
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pictures(folder, *names):
    for name in names:
        write(folder / name, factories.jpeg(name))
    return folder


def jsonl(rows):
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


def paper_file(folder, rows, images=3):
    pictures(folder / "images", *(f"{number}.jpg" for number in range(images)))
    return write(folder / "dataset.jsonl", jsonl(rows))


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return out.getvalue()


def encoded(picture, kind="PNG", **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def photograph(seed, size=(480, 360)):
    tiles = Image.frombytes("RGB", (12, 9), random.Random(seed).randbytes(12 * 9 * 3))
    return tiles.resize(size, Image.Resampling.BICUBIC)


def page(seed):
    """Every page has the same layout, and other words."""
    sheet, words = Image.new("L", (600, 800), 255), random.Random(seed)
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((30, 20, 570, 70), fill=40)
    for line in range(4):
        text = "".join(words.choices("abcdefghijklmnop  ", k=70))
        draw.text((40, 100 + 20 * line), text, font=ImageFont.load_default(12), fill=0)
    return sheet


def stored(*fields):
    return list(Record.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))


def refusals(result):
    return {each["where"]: each["reason"] for each in result["refused"]}


def only_reason(result):
    (refusal,) = result["refused"]
    return refusal["reason"]


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())
