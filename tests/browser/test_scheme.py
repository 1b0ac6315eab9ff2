"""The scheme's page, whose script adds, removes and reorders attributes."""

import pytest
from playwright.sync_api import expect

from annotations.models import Label
from tests import factories
from tests.annotations.schemes.editing import reviewed

pytestmark = pytest.mark.browser


def test_an_admin_edits_the_scheme_beside_its_preview(signed_in, dataset, cast):
    reviewed(factories.own_scheme(dataset), cast.annotator, occupation="nurse")
    page = signed_in(cast.admin, "/d/main/scheme/")
    cards, preview = page.locator(".attribute"), page.locator("#preview")
    page.get_by_role("button", name="Add an attribute").click()
    page.keyboard.type("Pet")
    expect(preview).to_contain_text("Pet: Give from 1")
    cards.last.get_by_label("Classes", exact=True).fill("cat\ndog")
    cards.last.get_by_role("button", name="Move up").click()
    cards.first.get_by_role("button", name="Remove").click()
    cards.last.get_by_label("Classes", exact=True).fill("teacher\ncarer")
    expect(preview).to_contain_text("Carer")
    expect(preview.locator(".part h2")).to_contain_text(["Age", "Pet", "Occupation"])

    page.get_by_role("button", name="Save scheme").click()
    page.get_by_label("“nurse” in occupation").select_option("carer")
    page.get_by_role("button", name="Show what it touches now").press("Enter")
    expect(page.locator("#confirm")).to_contain_text("renamed “nurse” to “carer”")
    page.get_by_role("button", name="Apply this change").click()
    expect(page.locator("main")).to_contain_text("Version 2 is in force")
    dataset.refresh_from_db()
    assert list(dataset.scheme) == ["age", "pet", "occupation"]
    assert Label.objects.get().value == "carer"
