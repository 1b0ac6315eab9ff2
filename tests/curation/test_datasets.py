from curation.models import Dataset
from tests import factories


def test_only_admins_start_datasets(cast, api):
    assert api(cast.annotator).post("/api/v1/datasets/", {"name": "new"}).status_code == 403
    assert api(cast.admin).post("/api/v1/datasets/", {"name": "new"}).status_code == 201
    listed = api(cast.admin).get("/api/v1/datasets/").json()["results"]
    assert [each["name"] for each in listed] == ["main", "new"]


def test_a_taken_name_is_refused_in_any_case_without_a_word_of_its_dataset(cast, api, cli):
    def refusal(user, name):
        return api(user).post("/api/v1/datasets/", {"name": name}).json()["errors"][0]["message"]

    for name in ("main", "MAIN"):
        assert refusal(cast.outsider, name) == "That name is not available. Choose another."
        assert refusal(cast.admin, name) == "You already have a dataset named main."
    assert "named main" in cli("stats", "--dataset", "Main", status=1)["error"]
    assert Dataset.objects.count() == 2


def test_an_older_site_keeps_both_spellings_of_a_name(cast, cli, pages):
    twin = factories.dataset("Main")
    factories.record(twin)
    assert [cli("stats", "--dataset", name)["records"] for name in ("main", "Main")] == [0, 1]
    kim = pages(factories.person(twin, "kim", "admin"))
    assert [kim.get(f"/d/{name}/").status_code for name in ("main", "Main")] == [404, 200]
