"""What holds for every page: it fits its window, and its ages count on."""

import pytest
from playwright.sync_api import expect

from audits.models import Item
from audits.verdicts import decide
from pairveil.accounts.models import User
from pairveil.accounts.tokens import issue_token
from tests.browser.reviewing import proposed
from tests.furnished import furnish
from tests.pairveil.access_table import OPEN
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
# Only a table may be wider than its place, and then it scrolls inside its card.
SPILLS = """() => {
    const name = each => `${each.localName}.${each.classList} ${each.textContent.replace(/\\s+/g, " ").slice(0, 20)}`;
    const spills = each => {
        const style = getComputedStyle(each);
        if (!each.checkVisibility() || each.closest(".viewer, .visually-hidden")) return false;
        if (each.matches("input, select, textarea, .menu, .ticks") || style.textOverflow === "ellipsis") return false;
        if (style.overflowX === "auto" && each.querySelector("table")) return false;
        return each.clientWidth && each.scrollWidth > each.clientWidth + 1;
    };
    const all = [...document.querySelectorAll("html, body, body *")].filter(spills);
    const found = all.filter(each => !all.some(other => other !== each && each.contains(other)));
    for (const chart of document.querySelectorAll(".audit-chart")) {
        const frame = chart.closest(".card").getBoundingClientRect();
        const marks = [...chart.querySelectorAll("text, span, .bar")].filter(each => each.checkVisibility());
        for (const mark of marks) {
            const a = mark.getBoundingClientRect();
            const meets = b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
            const others = marks.filter(each => each !== mark).map(each => each.getBoundingClientRect());
            if (a.left < frame.left || a.right > frame.right || others.some(meets)) found.push(mark);
        }
    }
    return [...new Set(found.map(name))];
}"""


def test_every_page_fits_a_phone_large_text_and_long_names(signed_in, live_server, dataset, cast):
    values = furnish(dataset, cast, LONG) | {"dataset": LONG[:60]}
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
            found |= {f"{route.name} at {width}, x{factor}: {it}" for it in page.evaluate(SPILLS)}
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
