"""Whatever goes wrong around the screen, no work is lost and none is overwritten."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.models import Change, Review
from curation.erasure.services import erase_records
from tests import factories
from tests.annotations.review.client import ReviewClient, expire_leases
from tests.browser.reviewing import ACCEPT, SCREEN, Screen, label, proposed

pytestmark = pytest.mark.browser
NOTE = "a marker in a draft"
SLOW_NETWORK = """
    const send = fetch;
    fetch = (...call) => new Promise((go) => setTimeout(go, 500)).then(() => send(...call));
"""


@pytest.fixture
def record(dataset, transactional_db):
    return proposed(dataset)


@pytest.fixture
def screen(signed_in, cast, record):
    """A screen with one unsent edit."""
    screen = Screen(signed_in(cast.annotator, SCREEN))
    with screen.page.expect_response(lambda reply: NOTE in (reply.request.post_data or "")):
        screen.press("t", "n")
        screen.type(NOTE)
    return screen


def submits_the_edit(screen, record):
    expect(screen.field("interests.note")).to_have_value(NOTE)
    screen.press(ACCEPT)
    screen.is_empty()
    assert label(record, "interests")["note"] == NOTE and screen.drafts() == []


def another_tab(screen):
    page = screen.page.context.new_page()
    page.goto(screen.page.url)
    return Screen(page)


def test_an_edit_survives_a_reload_and_a_closed_tab(screen, record):
    screen.page.reload()
    expect(screen.field("interests.note")).to_have_value(NOTE)
    reopened = another_tab(screen)
    screen.page.close()
    submits_the_edit(reopened, record)


def test_offline_nothing_says_saved_until_the_server_does(screen, record):
    screen.page.context.set_offline(True)
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("cannot be reached")
    expect(screen.status).to_have_text("Not sent.")
    assert not Review.objects.exists() and NOTE in screen.drafts()[0]
    screen.page.context.set_offline(False)
    expect(screen.status).to_contain_text("Saved")
    assert label(record, "interests")["note"] == NOTE and screen.drafts() == []


def test_a_submit_whose_reply_is_lost_counts_once(screen, record):
    def lose_reply(route):
        route.fetch()
        route.abort()

    screen.page.route(f"**/review/{record.claims.get().pk}", lose_reply, times=1)
    screen.press(ACCEPT)
    screen.banner.get_by_role("button", name="Try now").click()
    screen.is_empty()
    assert (Review.objects.get().version, Change.objects.count()) == (1, 1)


def sign_in_again(page, user):
    page.get_by_role("button", name="Sign in again").click()
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(factories.PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_an_edit_survives_a_sign_out_in_another_tab(screen, record, cast):
    other = screen.page.context.new_page()
    other.goto(screen.page.url.removesuffix("review/"))
    other.locator("summary", has_text=cast.annotator.username).click()
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_text("unsent drafts are gone")).to_be_visible()
    screen.forgets_its_drafts()
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("Your edits are kept")
    assert screen.drafts() == []
    sign_in_again(screen.page, cast.annotator)
    submits_the_edit(screen, record)
    assert NOTE not in screen.page.evaluate("JSON.stringify(sessionStorage)")


def test_edits_and_a_flags_reason_survive_an_expired_sign_in(screen, record, cast):
    screen.press("Escape")
    Session.objects.all().delete()
    screen.press("Shift+F")
    screen.type("A school uniform")
    screen.press(ACCEPT)
    sign_in_again(screen.page, cast.annotator)
    expect(screen.status).to_contain_text("Your flag was not sent")
    expect(screen.field("interests.note")).to_have_value(NOTE)
    screen.press("Shift+F", ACCEPT)
    screen.is_empty()
    assert record.flags.get().reason == "A school uniform"


def test_a_lost_lease_is_explained_and_so_is_the_end_of_its_draft(screen, record, cast, api):
    expire_leases()
    other = ReviewClient(api(cast.admin))
    task = other.next()
    screen.page.reload()
    expect(screen.banner).to_contain_text(f"You have unsent edits to {record.external_id}")
    other.post(task["task"], task["form"])
    screen.page.reload()
    expect(screen.banner).to_contain_text(f"edits to {record.external_id} are gone")
    screen.banner.get_by_role("button", name="OK").click()
    expect(screen.banner).to_be_hidden()
    assert screen.drafts() == []


def test_a_second_tab_is_told_and_replaces_nothing(screen, record):
    submits_the_edit(another_tab(screen), record)
    screen.type(", and later")
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("already submitted")
    expect(screen.field("interests.note")).to_have_value(f"{NOTE}, and later")
    screen.forgets_its_drafts()
    assert label(record, "interests")["note"] == NOTE


def test_a_change_of_rules_keeps_the_input_and_is_explained(screen, record, dataset):
    dataset.income_scale = "five"
    dataset.save()
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("The rules have changed")
    assert not Review.objects.exists()
    submits_the_edit(screen, record)


def test_a_draft_does_not_outlive_its_erased_record(screen, record, dataset):
    erase_records(dataset, [record.pk])
    assert NOTE in screen.drafts()[0]
    # Drafts are pruned in the background, and on a slow network that is after the screen settles.
    screen.page.add_init_script(SLOW_NETWORK)
    screen.page.reload()
    screen.is_empty()
    screen.forgets_its_drafts()
