"""Time any tool in headless Chromium, from a key press to the next image painted."""

import json
import shutil
import statistics
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

READING_MS = 700
# A page may name a CDN. Unlike a route of Playwright's, this leaves the browser's cache on.
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
# The press is kept in the tab's storage, since the next image may come with a new page.
STOPWATCH = """selector => {
    const image = () => document.querySelector(selector);
    // A page may silence the console.
    const say = console.log;
    const clock = (moment) => performance.timeOrigin + moment;
    function watch() {
        const pressed = JSON.parse(sessionStorage.getItem("pressed"));
        if (!pressed) return;
        const next = image();
        const isShown = next?.naturalWidth && next.complete && next.checkVisibility();
        if (!isShown || next.src === pressed.src) return requestAnimationFrame(watch);
        sessionStorage.removeItem("pressed");
        setTimeout(() => say("painted", clock(performance.now()) - pressed.at));
    }
    addEventListener("keydown", (event) => {
        if (event.key === "Control") return;
        const pressed = { at: clock(event.timeStamp), src: image().src };
        sessionStorage.setItem("pressed", JSON.stringify(pressed));
        requestAnimationFrame(watch);
    }, true);
    if (window === top) requestAnimationFrame(watch);
}"""


@contextmanager
def watched_page(image: str) -> Iterator[Page]:
    """A page whose record's image is found by this selector."""
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.add_init_script(f"({STOPWATCH})({json.dumps(image)})")
        yield page


@contextmanager
def review_page(started: dict[str, str]) -> Iterator[Page]:
    """Pairveil's, with the account that `serve` printed."""
    with watched_page("#viewer img") as page:
        page.goto(f"{started['url']}/d/main/review/")
        page.get_by_label("Username").fill(started["user"])
        page.get_by_label("Password").fill(started["password"])
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_selector("#viewer img")
        yield page


def time_to_next_image(page: Page, presses: int, key: str = "Control+Enter") -> dict[str, float]:
    times = []
    for _ in range(presses):
        # A page that is still loading may ignore keys.
        page.wait_for_load_state("networkidle")
        page.wait_for_timeout(READING_MS)
        with page.expect_console_message(lambda said: said.text.startswith("painted ")) as painted:
            page.keyboard.press(key)
        times.append(float(painted.value.text.split()[1]))
    return {
        "median_ms": statistics.median(times),
        "p90_ms": statistics.quantiles(times, n=10, method="inclusive")[-1],
    }
