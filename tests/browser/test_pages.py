"""What holds for every page: it fits its window, and its ages count on."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from audits.models import Item
from audits.verdicts import decide
from pairveil.core.accounts.models import User
from pairveil.core.accounts.tokens import issue_token
from tests.browser.reviewing import proposed
from tests.pairveil.access_table import OPEN
from tests.populated import populate
from tests.routes import routes

pytestmark = pytest.mark.browser
LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2
# The window's width in pixels, and how much larger the text is.
VIEWS = [(390, 1), (390, 2), (1366, 2)]
NOT_OURS = {"api-docs", "training:report"}

ENLARGE = """factor => {
    const all = [...document.querySelectorAll("body, body *")];
    for (const each of all) each.style.removeProperty("font-size");
    const sizes = all.map(each => parseFloat(getComputedStyle(each).fontSize));
    all.forEach((each, n) => each.style.setProperty("font-size", `${sizes[n] * factor}px`));
}"""
# Wrapping anywhere keeps a page from overflowing, but may leave a few letters on each line.
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    for (let text; (text = texts.nextNode()); ) {
        if (text.parentElement.closest("pre, code, .visually-hidden")) continue;
        // A word that an ellipsis cuts has two boxes too.
        if (getComputedStyle(text.parentElement).whiteSpace === "nowrap") continue;
        for (const word of text.data.matchAll(/\\b[a-z]{2,15}\\b/gi)) {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(`breaks ${word[0]}`);
        }
    }
    return found;
}"""
SPILLS = Path(__file__).with_name("spills.js").read_text()


def test_every_page_fits_a_phone_large_text_and_long_names(
    signed_in, live_server, dataset, cast, settings
):
    # The form for a proposal run shows only with an endpoint. No page calls it.
    settings.LLM_BASE_URL, settings.LLM_MODEL = f"{live_server.url}/v1", LONG
    values = populate(dataset, cast, LONG) | {"dataset": LONG[:60]}
    proposed(dataset)
    decide(Item.objects.get(pk=values["item_id"]), cast.admin, "incorrect")
    issue_token(cast.admin, LONG)
    dataset.name = values["dataset"]
    dataset.save()
    dataset.sources.update(name=LONG[:60])
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(username=f"{LONG}{user.pk}")
    page, found, seen = signed_in(User.objects.get(pk=cast.admin.pk)), set(), 0
    for route in routes():
        if route.is_api or route.name in OPEN | NOT_OURS or set(route.parameters) - set(values):
            continue
        address = live_server.url + route.url(**values)
        reply = page.request.get(address, max_redirects=0)
        if reply.status != 200 or not reply.body().startswith(b"<!doctype html>"):
            continue
        page.goto(address)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        seen += 1
        for width, factor in VIEWS:
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate(ENLARGE, factor)
            faults = page.evaluate(SPILLS) + (page.evaluate(BROKEN_WORDS) if factor == 1 else [])
            found |= {f"{route.name} at {width}, x{factor}: {each}" for each in faults}
    assert seen >= 30
    assert not found, "\n".join(sorted(found))


def test_an_age_counts_on_while_its_page_is_open(signed_in, live_server, cast):
    issue_token(cast.admin, "script")
    page = signed_in(cast.admin)
    page.clock.install()
    page.goto(f"{live_server.url}/account/")
    page.clock.run_for(2000)
    page.clock.fast_forward("03:00:00")
    expect(page.locator("time")).to_have_text("3 hours ago")


def test_an_arrow_key_on_a_role_saves_nothing(signed_in, cast):
    page = signed_in(cast.admin, "/d/main/people/")
    page.evaluate("addEventListener('submit', () => (window.wasSent = true))")
    menu = page.get_by_label("Role of researcher", exact=True)
    menu.press("ArrowDown")
    expect(menu).to_have_value("admin")
    assert not page.evaluate("window.wasSent")
    assert cast.researcher.memberships.get().role == "researcher"
