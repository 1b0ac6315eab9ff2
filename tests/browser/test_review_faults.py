"""Whatever goes wrong around the screen, no work is lost and none is overwritten."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.models import Change, Review
from curation.erasure.services import erase_records
from tests import factories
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


def test_an_edit_survives_an_expired_sign_in(screen, record, cast):
    Session.objects.all().delete()
    screen.press(ACCEPT)
    page = screen.page
    page.get_by_role("button", name="Sign in again").click()
    page.get_by_label("Username").fill(cast.annotator.username)
    page.get_by_label("Password").fill(factories.PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    submits_the_edit(screen, record)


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
