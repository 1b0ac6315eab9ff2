import pytest

from curation.models import Membership
from pairveil.accounts.models import User

PAGE, CALL = "/d/main/people/", "/api/v1/datasets/main/people"


def role_of(user):
    return Membership.objects.get(user=user, dataset__name="main").role


def test_a_new_person_comes_with_a_link(cast, pages, api):
    page = pages(cast.admin).post(PAGE, {"name": "kim", "role": "annotator"})
    assert "/welcome/" in page.context["link"]
    reply = api(cast.admin).post(CALL, {"name": "lee", "role": "researcher"}).json()
    assert "/welcome/" in reply["link"]
    assert role_of(User.objects.get(username="lee")) == "researcher"


def test_an_admin_cannot_take_over_an_account_that_has_another_dataset(cast, api):
    admin = api(cast.admin)
    assert admin.post(CALL, {"name": "Outsider", "role": "annotator"}).json()["link"] is None
    assert admin.post(f"{CALL}/{cast.outsider.pk}/link").status_code == 400
    assert admin.patch(f"{CALL}/{cast.outsider.pk}", {"active": False}).status_code == 400


@pytest.mark.parametrize("change", [{"role": "annotator"}, {"action": "remove"}])
def test_the_last_admin_stays(cast, pages, change):
    reply = pages(cast.admin).post(f"{PAGE}{cast.admin.pk}/", change, follow=True)
    assert "only admin" in reply.text
    assert role_of(cast.admin) == "admin"


def test_roles_change_and_a_removed_person_loses_access(cast, pages, api):
    pages(cast.admin).post(f"{PAGE}{cast.annotator.pk}/", {"role": "researcher"})
    listed = api(cast.admin).get(CALL, {"role": "researcher"}).json()["results"]
    assert [each["name"] for each in listed] == ["annotator", "researcher"]
    assert api(cast.admin).delete(f"{CALL}/{cast.annotator.pk}").status_code == 204
    assert pages(cast.annotator).get("/d/main/statistics/").status_code == 404


def test_a_bad_name_is_explained_beside_its_field(cast, pages):
    form = pages(cast.admin).post(PAGE, {"name": "two words", "role": "admin"}).context["form"]
    assert "cannot be a user name" in form.errors["name"][0]


def test_only_admins_start_datasets(cast, api):
    assert api(cast.annotator).post("/api/v1/datasets/", {"name": "new"}).status_code == 403
    assert api(cast.admin).post("/api/v1/datasets/", {"name": "new"}).status_code == 201
    listed = api(cast.admin).get("/api/v1/datasets/").json()["results"]
    assert [each["name"] for each in listed] == ["main", "new"]
