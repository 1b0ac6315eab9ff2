import pytest
from playwright.sync_api import expect

from audits.models import Seat
from curation.models import Image
from tests import factories
from tests.audits import auditing
from tests.audits.auditing import PAGES

pytestmark = pytest.mark.browser
JUDGE = f"{PAGES}/first/judge/"


def ready(page, left=None):
    if left:
        expect(page.get_by_text(f"{left} left for you")).to_be_visible()
    expect(page.locator("#judge")).not_to_have_attribute("aria-busy", "true")


def given():
    return list(Seat.objects.exclude(verdict="").order_by("pk").values_list("verdict", "comment"))


def test_an_admin_plans_judges_decides_and_downloads(signed_in, dataset, cast):
    for _ in range(3):
        factories.reviewed(dataset, cast.annotator)
    page = signed_in(cast.admin, f"{PAGES}/")
    page.get_by_role("link", name="Plan an audit").click()
    page.get_by_label("Name").fill("first")
    page.get_by_label("My own").check()
    page.get_by_label("Interests", exact=True).fill("2")
    expect(page.locator("#plan")).to_contain_text("2 items with three seats each: 6 verdicts")
    page.get_by_role("button", name="Start the audit").click()
    expect(page.get_by_text("This audit is unfinished")).to_be_visible()
    for _ in range(2):
        auditing.judge(dataset.audits.get(), cast.auditors[:2], auditing.AGREED)

    page.get_by_role("link", name="Judge 2 items").click()
    for left, key in ((2, "1"), (1, "3")):
        ready(page, left)
        page.keyboard.press(key)
    page.get_by_role("link", name="Decide 1 split item").click()
    expect(page.locator(".audit-verdicts .badge")).to_have_text(
        ["correct", "correct", "unsupported"]
    )
    page.get_by_role("button", name="Unsupported").click()
    expect(page.get_by_text("Its label is sent back for correction")).to_be_visible()
    expect(page.locator(".tiles")).to_contain_text("50.00%")
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").click()
    assert r"Interests & 3 & 2 & 1 & 50.00\%" in download.value.path().read_text()


def test_a_miss_is_planned_found_returned_and_paid_for(signed_in, live_server, dataset, cast):
    factories.reviewed(dataset, cast.annotator)
    page = signed_in(cast.admin, f"{PAGES}/_new/")
    page.get_by_label("only look for missed labels").check()
    for name in ("Income", "Sex"):
        page.get_by_label(f"{name}, empty").fill("")
    page.get_by_role("button", name="Start the audit").click()
    page.get_by_role("link", name="Judge 1 item").click()
    ready(page, 1)
    auditing.judge(dataset.audits.get(), cast.auditors[:2], auditing.WRONG)
    page.get_by_role("button", name="A label was missed").click()
    page.get_by_role("link", name="See the report").click()
    expect(page.locator(".tiles")).to_contain_text("Missed labels1")
    page.goto(f"{live_server.url}/d/main/review/")
    expect(page.get_by_text("Probably missed.")).to_be_visible()

    page.goto(f"{live_server.url}/d/main/work/")
    page.get_by_role("link", name="This week").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text().count("\n") == 4


def test_keys_judge_typing_does_not_and_a_slip_can_be_mended(signed_in, dataset, cast):
    for _ in range(3):
        labels = {"location": factories.LOCATION | {"regions": [[0.1, 0.2, 0.5, 0.6]]}}
        factories.reviewed(
            dataset, cast.annotator, labels, caption="🪴👩‍🍳 <b>My Flat in Leeds</b>"
        )
    audit = auditing.start(dataset)
    page = signed_in(cast.auditors[0], JUDGE)
    ready(page, 3)
    expect(page.locator("mark")).to_have_text("My Flat in Leeds")
    expect(page.get_by_role("img", name="Location, box 1 of 1: 10% to 50% across")).to_be_visible()
    second = audit.items.order_by("pk")[1].record.image.sha256
    page.wait_for_function(
        "hash => performance.getEntriesByType('resource').some(each => each.name.includes(hash))",
        arg=second,
    )
    page.keyboard.type("c1 2 3 su")
    page.keyboard.press("Enter")
    assert given() == []
    page.keyboard.press("2")
    ready(page, 2)
    assert given() == [("incorrect", "1 2 3 su")]
    expect(page.get_by_label("Comment")).to_have_value("")

    page.keyboard.press("u")
    expect(page.get_by_label("Comment")).to_have_value("1 2 3 su")
    page.keyboard.press("3")
    expect(page.get_by_text("Saved")).to_be_visible()
    ready(page, 2)
    assert given() == [("unsupported", "1 2 3 su")]
    expect(page.locator(f"#image img[src*='{second}']")).to_be_visible()
    page.keyboard.press("s")
    expect(page.locator(f".seat:not([data-src*='{second}'])")).to_be_visible()


def test_a_comment_survives_a_reload_a_dropped_network_and_a_lapsed_sign_in(
    signed_in, dataset, cast
):
    auditing.audit_of(dataset, cast.annotator)
    Image.objects.update(high_risk=True)
    page = signed_in(cast.auditors[0], JUDGE)
    ready(page, 1)
    expect(page.get_by_role("button", name="Show image")).to_be_visible()
    page.get_by_label("Comment").fill("Those are plastic.")
    page.reload()
    ready(page, 1)

    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.get_by_role("alert")).to_contain_text("not be saved. The server is out of reach")
    page.context.set_offline(False)
    page.context.clear_cookies(name="sessionid")
    page.wait_for_timeout(600)  # sooner, the same key would count as a double tap
    page.keyboard.press("2")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in").click()
    assert given() == []
    popup.value.get_by_label("Username").fill(cast.auditors[0].username)
    popup.value.get_by_label("Password").fill(factories.PASSWORD)
    popup.value.get_by_role("button", name="Sign in").click()
    popup.value.wait_for_url(lambda url: "/sign-in/" not in url)

    page.get_by_role("button", name="Incorrect").click()
    expect(page.get_by_role("heading", name="Nothing left for you to judge")).to_be_visible()
    assert given() == [("incorrect", "Those are plastic.")]
