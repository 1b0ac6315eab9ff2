"""Time review through a real server: the screen, one script, and eight scripts at once.

    python -m benchmarks.review_screen PHOTOS [--records N]

PHOTOS is a folder of JPEG files. Every record gets a proposal of three labels, which is accepted.
Set DATABASE_URL to use PostgreSQL. The screen needs Chromium on PATH.
"""

import argparse
import http.client
import json
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.site import Site

REVIEW = "/api/v1/datasets/main/review"
ON_SCREEN, TOGETHER, EACH = 60, 8, 50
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


def write_records(path: Path, photos: list[Path], count: int) -> None:
    with path.open("w") as out:
        for number in range(count):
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


def accept(url: str, token: str, most: int) -> list[float]:
    """The milliseconds that each claim and its submit took."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def post(path: str, body: dict[str, Any]) -> Any:
        connection.request("POST", f"{REVIEW}/{path}", json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        content = reply.read()
        if reply.status not in (200, 204):
            sys.exit(f"{path} answered {reply.status}: {content.decode()}")
        return json.loads(content or "null")

    times: list[float] = []
    started = time.perf_counter()
    while len(times) < most and (task := post("next", {})):
        post(task["task"], task["proposal"])
        times.append(1000 * (time.perf_counter() - started))
        started = time.perf_counter()
    return times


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


def together(url: str, tokens: list[str]) -> dict[str, float]:
    started = time.perf_counter()
    with ThreadPoolExecutor(len(tokens)) as pool:
        done = sum(map(len, pool.map(lambda token: accept(url, token, EACH), tokens)))
    return {"eight_at_once_submits_per_s": done / (time.perf_counter() - started)}


def alone(url: str, token: str, records: int) -> dict[str, float]:
    times = accept(url, token, records)
    return {
        "next_and_submit_median_ms": statistics.median(times),
        "first_hundred_ms": statistics.median(times[:100]),
        "last_hundred_ms": statistics.median(times[-100:]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time review through a real server.")
    parser.add_argument("photos", type=Path)
    parser.add_argument("--records", type=int, default=3221)
    options = parser.parse_args()
    photos = sorted(options.photos.glob("*.jpg"))
    if len(photos) < 2 or options.records < ON_SCREEN + TOGETHER * EACH + 200:
        parser.error("give a folder with two JPEG files or more, and at least 660 records")
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "site") as site:
        write_records(Path(folder) / "records.jsonl", photos, options.records)
        started = site.serve()
        site.run("import", Path(folder) / "records.jsonl", "--images", options.photos)
        people = [f"person-{number}" for number in range(TOGETHER)]
        tokens = [site.run("user", "add", name, "--role", "annotator")["token"] for name in people]
        figures = on_screen(started) | together(site.url, tokens)
        figures |= alone(site.url, tokens[0], options.records)
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
