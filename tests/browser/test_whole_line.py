"""Real VQA files to a verified release, in a browser, on a site run as a user runs it."""

import zipfile

import pytest
from playwright.sync_api import expect

from modeling.release import Release
from tests import factories, needs
from tests.browser.reviewing import ACCEPT, Screen, press
from tests.fakes.llm import FakeLLM, says, valid_answer

pytestmark = pytest.mark.browser
RECORDS, ITEMS = 12, 2


def answer(request):
    if request.agent == "privacy":
        return says(factories.review_body(interests=factories.INTERESTS)["labels"])
    return valid_answer(request)


def sign_in(page, started):
    page.goto(started["url"])
    page.get_by_label("Username").fill(started["user"])
    page.get_by_label("Password").fill(started["password"])
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/d/main/")
    return page


def invite(admin, page, name, role):
    form = admin.locator("form.card")
    form.locator("[name=name]").fill(name)
    form.locator("[name=role]").select_option(role)
    form.get_by_role("button").click()
    expect(admin.get_by_role("status")).to_contain_text(name)
    page.goto(admin.get_by_label("Password link").input_value())
    for field in page.locator("[type=password]").all():
        field.fill(factories.PASSWORD)
    page.get_by_role("button", name="Set password and sign in").click()
    page.wait_for_url("**/d/main/")
    return page


def go(page, place):
    page.get_by_role("navigation").get_by_role("link", name=place, exact=True).click()


def import_and_propose(admin, files):
    go(admin, "Import")
    admin.locator("[type=file]").set_input_files(files)
    admin.get_by_role("button", name="Upload and preview").click()
    admin.get_by_role("button", name="Import").click()
    expect(admin.locator(".tiles")).to_contain_text(str(RECORDS))
    go(admin, "Proposals")
    admin.get_by_role("button", name="Start").click()
    expect(admin.locator(".badge", has_text="done")).to_be_visible(timeout=60_000)


def review(annotator):
    go(annotator, "Review")
    screen = Screen(annotator)
    expect(screen.field("interests.value")).to_have_value("Houseplants")
    screen.press(*[ACCEPT] * RECORDS)
    screen.is_empty()


def audit(admin, auditors):
    go(admin, "Audits")
    admin.get_by_role("link", name="Plan an audit").click()
    admin.get_by_label("Name").fill("first")
    admin.get_by_label("My own").check()
    admin.get_by_label("Interests", exact=True).fill(str(ITEMS))
    expect(admin.locator("#plan")).to_contain_text("6 verdicts")
    admin.get_by_role("button", name="Start the audit").click()
    report = admin.url
    for page, keys in zip([*auditors, admin], ("11", "11", "12"), strict=True):
        page.goto(report)
        page.get_by_role("link", name=f"Judge {ITEMS} items").click()
        for done, key in enumerate(keys):
            expect(page.get_by_text(f"{ITEMS - done} left for you")).to_be_visible()
            expect(page.locator("#judge")).not_to_have_attribute("aria-busy", "true")
            press(page, key)
        expect(page.get_by_role("heading", name="Nothing left for you to judge")).to_be_visible()
    admin.get_by_role("link", name="Decide 1 split item").click()
    admin.get_by_role("button", name="Correct", exact=True).click()
    expect(admin.locator(".tiles")).to_contain_text("0.00%")


def download_release(researcher, folder):
    go(researcher, "Releases")
    researcher.get_by_role("button", name="Make release").click()
    with researcher.expect_download() as download:
        researcher.get_by_role("link", name="Download release").click()
    zipfile.ZipFile(download.value.path()).extractall(folder)


def test_from_sign_in_to_a_downloaded_release(site, new_page, tmp_path):
    docvqa = needs.shared("data/vqa_formats/docvqa")
    with FakeLLM() as llm:
        llm.answer = answer
        site.env |= llm.env
        admin = sign_in(new_page(), site.serve())
        admin.get_by_role("link", name="Add people").click()
        roles = dict.fromkeys(("reviewer", "auditor-1", "auditor-2"), "annotator")
        reviewer, *auditors, researcher = (
            invite(admin, new_page(), name, role)
            for name, role in (roles | {"researcher": "researcher"}).items()
        )
        import_and_propose(admin, [docvqa / "val_v1.0.json", *docvqa.glob("documents/*")])
    review(reviewer)
    audit(admin, auditors)
    download_release(researcher, tmp_path / "v1")

    site.run("verify", tmp_path / "v1")
    stats = site.run("stats")
    assert (stats["records"], stats["images"], stats["eligible"]) == (RECORDS, 3, RECORDS)
    split = Release(tmp_path / "v1").split(0)
    # Three images are too few for the form to propose a test side.
    assert len(split.train + split.validation) == RECORDS and split.validation
    assert not {each.image for each in split.train} & {each.image for each in split.validation}
