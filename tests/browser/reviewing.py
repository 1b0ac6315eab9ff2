"""The review screen as a test drives it."""

from playwright.sync_api import expect

from tests import factories
from tests.annotations.review.client import propose

SCREEN = "/d/main/review/"
LABELS = {
    "location": factories.LOCATION,
    "income": factories.INCOME,
    "interests": factories.INTERESTS,
}
ACCEPT = "Control+Enter"

_SELECT = """words => {
    const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(words));
    const range = new Range(), at = walker.currentNode.data.indexOf(words);
    range.setStart(walker.currentNode, at);
    range.setEnd(walker.currentNode, at + words.length);
    return range.getBoundingClientRect().toJSON();
}"""


def proposed(dataset, **fields):
    return propose(factories.record(dataset, **fields), **LABELS)


def press(page, key):
    """A press that is meant: the same key twice within half a second would count as one."""
    page.keyboard.press("F9")  # Any other key between the two tells them apart.
    page.keyboard.press(key)


class Screen:
    def __init__(self, page):
        self.page = page
        self.banner, self.status = page.locator("#banner"), page.locator("#status")
        self.settle()

    def settle(self):
        self.page.wait_for_selector("#review[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.settle()
            press(self.page, key)
        self.settle()

    def type(self, text):
        self.page.keyboard.type(text)

    def select(self, words):
        """Drag the mouse over these words."""
        box = self.page.evaluate(_SELECT, words)
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(box["left"] + 1, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["right"] - 1, middle, steps=2)
        self.page.mouse.up()

    def field(self, name):
        return self.page.locator(f'[name="{name}"]:not([type=radio])')

    def findings(self, name):
        return self.page.locator(f"#{name}-findings")

    def shows(self, record):
        expect(self.page.locator("#record-id")).to_have_text(record.external_id)
        self.settle()

    def is_empty(self):
        expect(self.page.get_by_text("Nothing waits for you")).to_be_visible()

    def drafts(self):
        return self.page.evaluate("Object.values(localStorage)")

    def forgets_its_drafts(self):
        # A bare expression would be evaluated anew at each poll, which the site's CSP forbids.
        self.page.wait_for_function("() => localStorage.length === 0")


def label(record, attribute):
    return record.labels.get(attribute=attribute).data
