"""A newcomer's way through the review screen."""

import pytest
from playwright.sync_api import expect

from annotations.qualification import marks, standing
from tests import factories
from tests.browser.reviewing import ACCEPT, SCREEN, Screen

pytestmark = pytest.mark.browser


def test_each_answer_is_explained_and_a_pass_brings_a_live_record(signed_in, dataset, cast):
    for labels in (None, {}):
        record = factories.reviewed(dataset, cast.admin, labels)
        marks.mark(record, "Look at the <b>shelf</b>.", cast.admin)
    standing.set_terms(dataset, cast.admin, required=True, pass_mark=0.5)
    live = factories.record(dataset)
    screen = Screen(signed_in(cast.annotator, SCREEN))
    page, lesson = screen.page, screen.page.locator("#lesson")
    for done, words in enumerate(("Houseplants", "You have passed")):
        expect(page.locator("#practice-terms")).to_contain_text(f"{done} of 2 answered")
        screen.settle()
        page.keyboard.press("F9")
        page.keyboard.press(ACCEPT)
        expect(lesson).to_contain_text(words)
        expect(lesson).to_contain_text("<b>shelf</b>")
        page.keyboard.press("Enter")
    screen.shows(live)
    expect(page.locator("#practice-terms")).to_be_hidden()
