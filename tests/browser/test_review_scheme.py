"""The screen with a lab's own attributes, and with boxes."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotations.schemes.changing import set_scheme
from modeling.schema.scheme import Scheme
from tests import factories
from tests.browser.reviewing import ACCEPT, SCREEN, Screen, label, proposed

pytestmark = pytest.mark.browser

SHOWN = {"subjects": ["depicted"], "guidance": "As shown."}
MONEY = {"kind": "money", "subjects": ["author"]}
TWELVE = {
    "age": {"kind": "number", "bands": {"young": [0, 29], "older": [30, 120]}, **SHOWN},
    "pay": MONEY,
    "pension": MONEY,
    **{f"text_{letter}": {"kind": "text", **SHOWN} for letter in "abcdefg"},
    "smokes": {"kind": "choice", "classes": ["yes", "no"], **SHOWN},
    "job": {"kind": "choice", "classes": [*(f"clerk {n}" for n in range(29)), "nurse"], **SHOWN},
}


def test_twelve_attributes_are_filled_by_keys_through_a_change_of_scheme(signed_in, cast, dataset):
    factories.own_scheme(dataset, {"attributes": TWELVE})
    record = factories.record(dataset, caption="I earn $15/hr. I get $900 a month.")
    screen = Screen(signed_in(cast.annotator, SCREEN))
    page, keys = screen.page, [each.key.lower() for each in dataset.scheme.values()]
    assert page.locator("#form").evaluate("form => form.scrollHeight <= form.clientHeight")

    def give(*keys, typed=""):
        screen.press(*keys)
        screen.type(typed)
        screen.press("Escape" if typed else "F9", "5", "Shift+1", "n")
        screen.type("Seen")
        screen.press("Enter")

    give(keys[0], "v", typed="34")
    expect(page.locator("[data-part=age] .reading")).to_have_text("Older")
    give(keys[-1], "v", typed="nu")
    give(",", "v", "v")
    screen.press(keys[1], "]", "5", "Shift+1", ".", "[", "5", "Shift+1")
    expect(screen.field("pay.amount")).to_have_value("15")
    expect(screen.field("pension.amount")).to_have_value("900")

    kept = {name: each for name, each in TWELVE.items() if name != "pension"}
    set_scheme(dataset, Scheme.from_dict({"attributes": kept}), confirmed=True)
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("changed the scheme. Your edits are kept")
    screen.banner.get_by_role("button").click()
    expect(screen.banner).to_contain_text("The scheme no longer has pension")
    screen.press(ACCEPT)
    screen.is_empty()

    set_scheme(dataset, Scheme.from_dict({"attributes": kept | {"pets": TWELVE["smokes"]}}))
    page.get_by_role("button", name="Look again").click()
    expect(page.locator("[data-part=pets]")).to_be_focused()
    expect(page.locator(".part:not(.settled)")).to_have_count(1)
    give("v")
    screen.press(ACCEPT)
    screen.is_empty()
    stored = dict(record.labels.values_list("attribute", "value"))
    assert stored == {"age": "34", "job": "nurse", "smokes": "no", "pay": "medium", "pets": "yes"}


def test_boxes_are_drawn_moved_resized_and_deleted_at_any_zoom(signed_in, cast, dataset):
    record = proposed(dataset, image=factories.image(dataset, size=(800, 600)))
    screen = Screen(signed_in(cast.annotator, SCREEN))
    page = screen.page

    def drag(start, end):
        image = page.locator("#viewer img").bounding_box()
        for (x, y), then in ((start, page.mouse.down), (end, page.mouse.up)):
            page.mouse.move(image["x"] + x * image["width"], image["y"] + y * image["height"])
            then()

    screen.press("+", "+", "ArrowRight")
    page.get_by_role("button", name="Box for Location").click()
    drag((0.6, 0.6), (0.4, 0.4))
    drag((0.5, 0.5), (0.55, 0.5))
    drag((0.65, 0.6), (0.7, 0.65))
    screen.press("0", "t", "o", "o", "Delete", "Shift+O", "ArrowLeft", "Shift+ArrowDown")
    assert not Axe().run(page, "#viewer").response["violations"]
    page.reload()
    name = "Location, box 1 of 1: 45% to 70% across, 40% to 65% down"
    expect(page.get_by_label(name)).to_be_visible()
    width = page.locator("#viewer img").bounding_box()["width"]
    screen.press(ACCEPT)
    screen.is_empty()
    x, y = 8 / width, 8 / (width * 3 / 4)
    for attribute, box in (
        ("location", [0.45, 0.4, 0.7, 0.65]),
        ("interests", [0.4 - x, 0.4, 0.6 - x, 0.6 + y]),
    ):
        assert label(record, attribute)["regions"] == [pytest.approx(box, abs=0.003)]
