"""Count the right, wrong and missed labels that `pairveil propose` gives on 20 photographs.

    python -m benchmarks.proposals PHOTOS

PHOTOS is a folder with the COCO 2017 images that proposals.jsonl names. The endpoint comes from
the environment, as for `propose`. The captions are synthetic, and they and the expected labels
are model-written. A label is right if a word of its value begins with an expected one.
"""

import csv
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import requests

from modeling.schema.labels import CONCRETE
from modeling.schema.scheme import PAPER
from tests.site import Site

POSTS = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text().splitlines()]
OUTCOMES = ("right", "wrong", "missed", "rightly empty")


def propose(photos: Path, folder: Path) -> list[dict[str, Any]]:
    with (folder / "posts.csv").open("w", newline="") as file:
        rows = [(post["photo"], post["caption"], f"author{n}") for n, post in enumerate(POSTS)]
        csv.writer(file).writerows([("file", "caption", "author"), *rows])
    with Site(folder / "site") as site:
        site.run("import", folder / "posts.csv", "--images", photos)
        print(site.start("propose").stdout.read())
        token = site.run("user", "add", "reader", "--role", "researcher")["token"]
        site.serve()
        url = f"{site.url.rstrip('/')}/api/v1/datasets/main/proposals?page_size=500"
        reply = requests.get(url, headers={"Authorization": f"Token {token}"}, timeout=600)
        return list(reply.json()["results"])


def outcome(value: str, expected: list[str]) -> str:
    if not value:
        return "missed" if expected else "rightly empty"
    is_right = any(re.search(rf"\b{word}", value, re.IGNORECASE) for word in expected)
    return "right" if is_right else "wrong"


def main(photos: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        proposals = propose(photos, Path(folder))
    found = {(Path(each["source_id"]).stem, each["agent"]): each for each in proposals}
    counts: dict[str, Counter[str]] = {name: Counter() for name in (*PAPER, "all", "nothing")}
    for post in POSTS:
        privacy, utility = (found[Path(post["photo"]).stem, a] for a in ("privacy", "utility"))
        print(post["photo"], post["caption"], privacy["raw_reply"].splitlines(), sep="\n  ")
        print(" ", utility["content"] or utility["failure"])
        for name in PAPER:
            label, expected = (
                (privacy["content"] or {}).get(name, {}),
                post["expected"].get(name, []),
            )
            value = label.get("value", "") if label.get("state") == CONCRETE else ""
            if (result := outcome(value, expected)) != "rightly empty":
                print(f"  {name}: {result} {value}")
            counts[name][result] += 1
            counts["all"][result] += 1
            counts["nothing"][outcome("", expected)] += 1
    counts["proposing nothing"] = counts.pop("nothing")
    print(f"\n{'':18}" + "".join(f"{title:>15}" for title in OUTCOMES))
    for name, count in counts.items():
        print(f"{name:18}" + "".join(f"{count[title]:15}" for title in OUTCOMES))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
