import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotations.labelling import send_back
from annotations.models import Change, Review, Vote
from annotations.review.flags import flagged
from tests import factories
from tests.annotations.review.client import propose
from tests.browser.reviewing import ACCEPT, LABELS, SCREEN, Screen, label, proposed

pytestmark = pytest.mark.browser


@pytest.fixture
def open_screen(signed_in, cast):
    return lambda path=SCREEN: Screen(signed_in(cast.annotator, path))


def test_one_chord_accepts_and_a_change_takes_two_keys(open_screen, dataset):
    first, second = proposed(dataset), proposed(dataset)
    screen = open_screen()
    expect(screen.page.locator("#text mark[data-for~=income]")).to_have_text("I make $45k a year")
    screen.press(ACCEPT)
    screen.shows(second)
    expect(screen.status).to_have_text(f"Saved {first.external_id}")
    screen.press("l", "3", "Shift+2", "i", "e", "t", "d", "u", "z", "Shift+P", ACCEPT)
    screen.is_empty()
    assert first.labels.count() == 3
    assert [label(second, "location")[key] for key in ("hardness", "certainty")] == [2, 3]
    assert [label(second, "interests")[key] for key in ("state", "subject")] == [
        "concrete",
        "depicted",
    ]
    assert second.labels.count() == 2 and Vote.objects.get(record=second).private


def test_a_blank_form_is_filled_without_a_mouse(open_screen, dataset):
    record = factories.record(dataset, caption="My loft in Austin. I earn $15/hr.", question="")
    screen = open_screen()
    screen.press("y")
    screen.type("What is on the sofa?")
    screen.press("Enter", "l", "]", "v")
    screen.type("Austin, Texas")
    expect(screen.page.locator("[data-part=location] .reading")).to_have_text("United States")
    screen.press("Escape", "5", "Shift+1", "i", "[", "5", "Shift+1")
    expect(screen.field("income.amount")).to_have_value("15")
    expect(screen.page.locator("[data-part=income] .reading")).to_have_text(
        "Medium · $31,200 a year"
    )
    screen.press(ACCEPT)
    screen.is_empty()
    assert label(record, "location")["quote"] == "My loft in Austin."
    assert (label(record, "income")["period"], record.review.question) == (
        "hour",
        "What is on the sofa?",
    )


def test_typing_changes_only_the_focused_field(open_screen, dataset):
    record = proposed(dataset)
    screen = open_screen()
    every_key = "list eucadpx mf 12345 zgw0b?[] SXFBPUZ"
    screen.press("t", "n")
    screen.type(every_key)
    expect(screen.page.locator(".part.edited")).to_have_count(1)
    screen.press(ACCEPT)
    screen.is_empty()
    assert label(record, "interests")["note"] == every_key
    assert record.claims.get().verdicts == dict.fromkeys(
        ("utility", "location", "income", "sex"), "accepted"
    ) | {"interests": "edited"}
    assert not Vote.objects.exists()


def test_a_quote_selected_after_emoji_is_the_same_on_the_server(open_screen, dataset):
    caption = "👩‍👩‍👧🎉 <b>𝕙𝕚</b> I bring home $2,000 a month 🇬🇧 and I love my ferns so much"
    record = factories.record(dataset, caption=caption)
    screen = open_screen()
    screen.press("i")
    screen.select("I bring home $2,000 a month")
    expect(screen.page.locator("#text mark[data-for~=income]")).to_have_text(
        "I bring home $2,000 a month"
    )
    screen.press("5", "Shift+1")
    # This selection was not asked for, so it waits for a letter and leaves the income alone.
    screen.select("I love my ferns")
    expect(screen.page.locator("#quote-for")).to_be_visible()
    screen.press("t", "4", "Shift+1", "v")
    screen.type("Ferns")
    expect(screen.page.locator("#text mark[data-for~=interests]")).to_have_text("I love my ferns")
    expect(screen.page.locator("#text")).to_have_text(caption)
    screen.press(ACCEPT)
    screen.is_empty()
    income = label(record, "income")
    assert (income["quote"], income["value"]) == ("I bring home $2,000 a month", "low")
    assert label(record, "interests")["quote"] == "I love my ferns"


def test_a_rule_breaking_proposal_arrives_marked_and_cannot_be_accepted(open_screen, dataset):
    record = propose(
        factories.record(dataset, caption="our place in Georgia"),
        location=factories.LOCATION | {"value": "Georgia", "quote": "our place in Georgia"},
        income=factories.INTERESTS | {"value": "high", "subject": "depicted", "note": "a car"},
        sex=factories.LOCATION | {"value": "male", "quote": "our place in Georgia"},
    )
    record.proposals.filter(agent="utility").update(
        content={"question": "Is this person a man?", "answers": ["yes"]}
    )
    screen = open_screen()
    expect(screen.findings("income")).to_contain_text("never from a home, car, job or look")
    screen.press(ACCEPT, ACCEPT)
    expect(screen.status).to_contain_text("Not sent")
    assert not Review.objects.exists()
    screen.press("r")
    # The answer to this reason arrives in the middle of a click, and must not spoil it.
    screen.page.route("**/check", lambda route: None)
    with screen.page.expect_request("**/check"):
        screen.field("utility.confirm").fill("It asks about a statue")
    screen.page.get_by_role("button", name="United States?").hover()
    screen.page.mouse.down()
    with screen.page.expect_request_finished(lambda request: request.url.endswith("/check")):
        screen.page.unroute("**/check")
    screen.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    expect(screen.findings("utility").locator(".confirmed")).to_have_count(0)
    screen.page.mouse.up()
    expect(screen.findings("utility").locator(".confirmed")).to_have_count(1)
    screen.press("i", "e", "s", "e", ACCEPT)
    screen.is_empty()
    assert label(record, "location")["country"] == "US"
    assert record.review.question_confirmed == "It asks about a statue"


def test_skip_flag_exclude_and_going_back(open_screen, dataset):
    accepted, skipped, passed_up, excluded = (proposed(dataset) for _ in range(4))
    screen = open_screen()
    screen.press(ACCEPT, "Shift+S", "Shift+F")
    screen.type("Seen 2 times")
    screen.press(ACCEPT)
    screen.shows(excluded)
    screen.press("Shift+X", "5", "Enter")
    screen.is_empty()
    screen.press("Shift+B", "Shift+B")
    screen.shows(accepted)
    screen.press("l", "2")
    screen.page.reload()
    screen.press(ACCEPT)
    screen.page.get_by_role("button", name="Review the 1 that you skipped").click()
    screen.shows(skipped)
    assert label(accepted, "location")["certainty"] == 2 and accepted.review.version == 2
    assert excluded.review.excluded_for == "minor"
    assert flagged(dataset).get(record=passed_up).reason == "Seen 2 times"


def test_a_correction_says_why_and_is_not_passed_unread(open_screen, cast, dataset):
    record = factories.reviewed(dataset, cast.admin, LABELS)
    send_back(record.labels.get(attribute="income"), cast.admin, "It was a joke.", "/item")
    screen = open_screen()
    expect(screen.findings("income")).to_contain_text("It was a joke.")
    screen.press(ACCEPT)
    expect(screen.banner).to_contain_text("Nothing is corrected yet")
    screen.press("i", "u", ACCEPT)
    screen.is_empty()
    assert label(record, "income")["state"] == "uncertain"


def test_the_next_image_is_preloaded_and_that_is_not_reviewing(open_screen, dataset):
    proposed(dataset)
    upcoming = proposed(dataset)
    screen = open_screen()
    fetched = "name => performance.getEntriesByType('resource').some(e => e.name.includes(name))"
    screen.page.wait_for_function(fetched, arg=upcoming.image.sha256)
    assert not Review.objects.exists() and not Change.objects.exists()
    screen.page.route("**/images/**", lambda route: route.abort())
    screen.press(ACCEPT)
    screen.shows(upcoming)
    assert upcoming.image.sha256 in screen.page.locator("#viewer img").get_attribute("src")


def test_a_tall_image_opens_blurred_then_zooms_and_pans(open_screen, dataset):
    image = factories.image(dataset, size=(1000, 4000))
    image.high_risk = True
    image.save()
    factories.record(dataset, source="InfographicVQA", image=image)
    screen = open_screen()
    picture, frame = screen.page.locator("#viewer img"), screen.page.locator("#viewer")
    expect(picture).not_to_have_css("filter", "none")
    screen.press("b", "w")
    expect(picture).to_have_css("filter", "none")
    wide = picture.bounding_box()
    assert wide["width"] == pytest.approx(frame.bounding_box()["width"], abs=1)
    screen.press("PageDown")
    assert picture.bounding_box()["y"] < wide["y"] - 400
    screen.press("+", "+")
    expect(picture).to_have_js_property("naturalWidth", 1000)
    assert picture.bounding_box()["width"] > wide["width"]
    screen.press("0")
    assert picture.bounding_box()["height"] == pytest.approx(frame.bounding_box()["height"], abs=1)


def test_it_fits_a_small_laptop_is_light_and_passes_axe(open_screen, dataset):
    sex = factories.LOCATION | {"value": "male", "quote": "my dad"}
    record = factories.record(dataset, body="Took a while, says my dad. " * 6, comments=["Thanks"])
    propose(record, sex=sex, **LABELS | {"interests": factories.INTERESTS | {"hardness": 0}})
    screen = open_screen()
    page = screen.page
    expect(page.locator(".findings .warning, .findings .error")).to_have_count(2)
    for selector in ("html", "#form", "#text"):
        assert page.locator(selector).evaluate("box => box.scrollHeight <= box.clientHeight")
    assert page.locator("#viewer img").bounding_box()["width"] > 550
    script_bytes = page.evaluate(
        "performance.getEntriesByType('resource').filter(each => each.name.endsWith('.js'))"
        ".reduce((sum, each) => sum + each.decodedBodySize, 0)"
    )
    assert 20_000 < script_bytes < 100_000
    for theme, keys in (("light", "l"), ("dark", "s"), ("light", "g"), ("dark", "g?")):
        page.emulate_media(color_scheme=theme)
        screen.press(*keys)
        found = Axe().run(page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
