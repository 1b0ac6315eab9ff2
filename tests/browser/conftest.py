import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import factories, needs

# The machine may be busy; a test that passes does not wait.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    # The shell is the same engine without the browser's own windows, and much lighter.
    chromium = shutil.which("chromium-headless-shell") or needs.program(
        "chromium", "chromium-browser", "google-chrome"
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Each page is another person's browser. A script error or a CSP breach fails the test."""
    contexts, faults = [], []

    def open_page():
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "console",
            lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def signed_in(live_server, new_page):
    """`signed_in(user, path)` is a page at that path of the test database's site."""

    def open_page(user, path="/"):
        page = new_page()
        page.goto(live_server.url + path)
        page.get_by_label("Username").fill(user.username)
        page.get_by_label("Password").fill(factories.PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(lambda url: "/sign-in/" not in url)
        return page

    return open_page
