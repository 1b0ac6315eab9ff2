import zipfile

import pytest
from playwright.sync_api import expect

from tests import factories

pytestmark = pytest.mark.browser


def test_a_researcher_makes_a_public_release_and_downloads_it(dataset, cast, signed_in):
    for _ in range(5):
        factories.reviewed(dataset, cast.annotator)
    page = signed_in(cast.researcher, "/d/main/releases/")
    expect(page.get_by_label("Include source and post ids")).to_be_hidden()
    page.get_by_label("Public:").check()
    expect(page.get_by_label("Include the images")).to_be_hidden()
    page.get_by_role("button", name="Make release").click()
    expect(page.get_by_role("heading", name="Freezing the records")).to_be_visible()

    factories.run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download release").click()
    assert download.value.suggested_filename == "main-v1.zip"
    records = zipfile.ZipFile(download.value.path()).read("dataset.jsonl").decode()
    assert len(records.splitlines()) == 5 and factories.CAPTION not in records
