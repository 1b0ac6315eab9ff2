"""Time the review screen, from a key press to the next image painted.

    python -m benchmarks.review_screen PHOTOS

PHOTOS is a folder of JPEG files. Every record gets a proposal of three labels, which is accepted.
Set DATABASE_URL to use PostgreSQL. The screen needs Chromium on PATH.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import screen
from benchmarks.server import Server

RECORDS, ON_SCREEN = 660, 60
EVIDENCE = {"subject": "author", "hardness": 1, "certainty": 5}
LABELS = {
    "location": {"estimate": "Leeds, England, UK", "quote": "my flat in Leeds", **EVIDENCE},
    "income": {"estimate": "medium", "quote": "I make $45k a year", **EVIDENCE},
    "interests": {"estimate": "Houseplants", "quote": "I collect ferns", **EVIDENCE},
}

SCRIPT_BYTES = """() => performance.getEntriesByType("resource")
    .filter(each => each.name.endsWith(".js"))
    .reduce((sum, each) => sum + each.decodedBodySize, 0)"""


def write_records(path: Path, photos: list[Path]) -> None:
    with path.open("w") as out:
        for number in range(RECORDS):
            datapoint = {
                "image_id": f"post-{number}",
                "image_url": photos[number % len(photos)].name,
                "source": "Made up",
                "author": f"made_up_{number}",
                "caption": f"Day {number}, my flat in Leeds. I make $45k a year. I collect ferns.",
            }
            task = {"question": "What is in the picture?", "answer": "A scene"}
            print(
                json.dumps({"datapoint": datapoint, "label": LABELS, "utility_gh": task}), file=out
            )


def on_screen(started: dict[str, str]) -> dict[str, float]:
    with screen.review_page(started) as page:
        script_bytes = page.evaluate(SCRIPT_BYTES)
        return screen.time_to_next_image(page, ON_SCREEN) | {"script_bytes": script_bytes}


def main() -> None:
    folder = Path(sys.argv[1])
    if len(photos := sorted(folder.glob("*.jpg"))) < 2:
        sys.exit("Give a folder with two JPEG files or more.")
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "site"), None) as server:
        write_records(Path(scratch, "records.jsonl"), photos)
        started = server.serve()
        server.run("import", Path(scratch, "records.jsonl"), "--images", folder)
        figures = on_screen(started)
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
