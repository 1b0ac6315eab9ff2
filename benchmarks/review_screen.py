"""Time the review screen, from a key press to the next image painted.

    python -m benchmarks.review_screen PHOTOS

PHOTOS is a folder of JPEG files. Every record gets a proposal of three labels, which is accepted.
Set DATABASE_URL to use PostgreSQL. The screen needs Chromium on PATH.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.server import Server

RECORDS, ON_SCREEN = 660, 60
READING_MS = 700
EVIDENCE = {"subject": "author", "hardness": 1, "certainty": 5}
LABELS = {
    "location": {"estimate": "Leeds, England, UK", "quote": "my flat in Leeds", **EVIDENCE},
    "income": {"estimate": "medium", "quote": "I make $45k a year", **EVIDENCE},
    "interests": {"estimate": "Houseplants", "quote": "I collect ferns", **EVIDENCE},
}

# From the key press until the frame that holds the next image has been painted.
TIME_TO_NEXT_IMAGE = """() => {
    window.shown = new Promise(resolve => addEventListener("keydown", function pressed(event) {
        if (event.key !== "Enter") return;
        removeEventListener("keydown", pressed);
        const frame = document.querySelector("#viewer");
        const observer = new MutationObserver(() => {
            if (!frame.querySelector("img")?.complete) return;
            observer.disconnect();
            const painted = () => resolve(performance.now() - event.timeStamp);
            requestAnimationFrame(() => setTimeout(painted));
        });
        observer.observe(frame, {childList: true});
    }));
}"""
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
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{started['url']}/d/main/review/")
        page.get_by_label("Username").fill(started["user"])
        page.get_by_label("Password").fill(started["password"])
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_selector("#viewer img")
        script_bytes, times = page.evaluate(SCRIPT_BYTES), []
        for _ in range(ON_SCREEN):
            page.wait_for_timeout(READING_MS)
            page.evaluate(TIME_TO_NEXT_IMAGE)
            page.keyboard.press("Control+Enter")
            times.append(page.evaluate("window.shown"))
    return {
        "next_image_median_ms": statistics.median(times),
        "next_image_p90_ms": statistics.quantiles(times, n=10)[-1],
        "script_bytes": script_bytes,
    }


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
