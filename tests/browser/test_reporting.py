"""A report reaches the admin's home page from each screen that shows a record."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.models import Flag
from audits.models import Seat
from tests.audits import auditing

pytestmark = pytest.mark.browser


@pytest.fixture
def item(dataset, cast, transactional_db):
    return auditing.audit_of(dataset, cast.annotator).items.get()


def send(page, answer="Reported."):
    page.get_by_role("button", name="Send report").click()
    expect(page.get_by_role("dialog")).to_contain_text(answer, use_inner_text=True)


def test_from_the_judging_screen_where_typing_gives_no_verdict(signed_in, pages, item, cast):
    page = signed_in(cast.auditors[0], f"{auditing.PAGES}/first/judge/")
    page.wait_for_selector("#judge:not([aria-busy]) .seat")
    page.keyboard.press("r")
    page.keyboard.type("1")
    send(page, "Say what an admin should look at")
    page.get_by_label("about a minor").check()
    page.get_by_label("What should they look at?").press_sequentially("12 years")
    send(page)
    assert Flag.objects.get().reason == "12 years" and not Seat.objects.exclude(verdict="")
    assert "1 record reported as about a minor" in pages(cast.admin).get("/d/main/").text


def test_from_an_items_page_and_a_records_page(signed_in, live_server, item, cast):
    page = signed_in(cast.researcher, item.get_absolute_url())
    for words in ("From the item", "From the record"):
        page.get_by_role("button", name="Report…").click()
        page.get_by_label("What should they look at?").fill(words)
        send(page)
        page.goto(f"{live_server.url}/d/main/records/{item.record_id}/")
    assert [flag.reason for flag in item.record.flags.order_by("pk")] == [
        "From the item",
        "From the record",
    ]
    Session.objects.all().delete()
    page.get_by_role("button", name="Report…").click()
    page.get_by_label("What should they look at?").fill("Late")
    send(page, "Not sent. Sign in again")
    expect(page.get_by_label("What should they look at?")).to_have_value("Late")
