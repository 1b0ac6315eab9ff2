import pytest

from tests import factories

PAGE, CALL = "/d/main/settings/", "/api/v1/datasets/main/settings"
FORM = {"income_scale": "three", "hours_per_year": 1800}


def test_rates_are_typed_a_line_each_and_shown_again(cast, dataset, pages):
    client = pages(cast.admin)
    client.post(PAGE, FORM | {"usd_per_unit": "eur 1.08\r\n\r\nIDR: 0.00006"})
    client.post(
        PAGE, FORM | {"usd_per_unit": client.get(PAGE).context["form"]["usd_per_unit"].value()}
    )
    dataset.refresh_from_db()
    assert (dataset.hours_per_year, dataset.usd_per_unit) == (1800, {"EUR": 1.08, "IDR": 0.00006})


@pytest.mark.parametrize("typed", ["EUR", "EUR 0", "QQQ 2", "USD 2", "EUR 1\nEUR 2", "EUR 1,08"])
def test_a_bad_rate_is_refused(cast, pages, typed):
    form = pages(cast.admin).post(PAGE, FORM | {"usd_per_unit": typed}).context["form"]
    assert list(form.errors) == ["usd_per_unit"]


def test_the_scale_is_fixed_once_an_income_is_stored(cast, dataset, api):
    admin = api(cast.admin)
    assert admin.patch(CALL, {"income_scale": "five"}).json()["income_scale"] == "five"
    dataset.refresh_from_db()
    factories.reviewed(dataset, cast.annotator, {"income": factories.INCOME})
    refused = admin.patch(CALL, {"income_scale": "three"})
    assert refused.json()["errors"][0]["field"] == "income_scale"


def test_the_access_log_shows_this_dataset_only(cast, api, pages):
    api(cast.admin).patch(CALL, {"description": "ours"})
    api(cast.outsider).patch("/api/v1/datasets/other/settings", {"hours_per_year": 10})
    pages(cast.outsider)
    events = api(cast.admin).get("/api/v1/datasets/main/access-log").json()["results"]
    assert [(each["user"], each["detail"]) for each in events] == [("admin", "description")]
    assert "changed settings" in pages(cast.admin).get("/d/main/access-log/?user=ADMIN").text
