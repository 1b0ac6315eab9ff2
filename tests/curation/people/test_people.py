import io

import pytest

from curation.models import Membership
from pairveil.core.accounts.models import User

PAGE, CALL = "/d/main/people/", "/api/v1/datasets/main/people"


def role_of(user):
    return Membership.objects.get(user=user, dataset__name="main").role


def is_not_theirs(reply):
    return reply.status_code == 400 and "a dataset that you do not administer" in reply.text


def test_a_new_person_comes_with_a_link(cast, pages, api):
    page = pages(cast.admin).post(PAGE, {"name": "kim", "role": "annotator"})
    assert "/welcome/" in page.context["link"]
    reply = api(cast.admin).post(CALL, {"name": "lee", "role": "researcher"}).json()
    assert "/welcome/" in reply["link"]
    assert role_of(User.objects.get(username="lee")) == "researcher"


def test_an_admin_cannot_take_over_an_account_that_has_another_dataset(cast, api):
    admin = api(cast.admin)
    person = {"name": "Outsider", "role": "annotator", "existing": True}
    assert admin.post(CALL, person).json()["link"] is None
    assert is_not_theirs(admin.post(f"{CALL}/{cast.outsider.pk}/link"))
    assert is_not_theirs(admin.patch(f"{CALL}/{cast.outsider.pk}", {"active": False}))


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


def is_member(user):
    return Membership.objects.filter(user=user, dataset__name="main").exists()


def test_the_page_asks_before_adding_an_account_from_elsewhere(cast, pages):
    admin, person = pages(cast.admin), {"name": "OUTSIDER", "role": "researcher"}
    assert "Is this the person you mean?" in admin.post(PAGE, person).text
    assert not is_member(cast.outsider)
    admin.post(PAGE, person | {"existing": "true"})
    assert role_of(cast.outsider) == "researcher"


def test_the_api_asks_before_adding_an_account_from_elsewhere(cast, api):
    reply = api(cast.admin).post(CALL, {"name": "outsider", "role": "researcher"})
    assert (reply.status_code, reply.json()["errors"][0]["code"]) == (409, "existing_account")
    assert not is_member(cast.outsider)


@pytest.mark.parametrize(
    ("typed", "flags", "added"), [("\n", [], False), ("y\n", [], True), ("", ["--yes"], True)]
)
def test_the_command_asks_a_person_at_a_terminal(cast, cli, monkeypatch, typed, flags, added):
    terminal = io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    cli("user", "add", "outsider", "--role", "admin", *flags, status=0 if added else 1)
    assert is_member(cast.outsider) == added


def test_the_command_warns_a_script_and_goes_on(cast, cli, capsys):
    result = cli("user", "add", "outsider", "--role", "admin")
    assert result["token"] and result["link"] and result["created"] is False
    assert "outside this dataset" in capsys.readouterr().err


def test_adding_a_namesake_does_not_change_a_members_role(cast, pages):
    reply = pages(cast.admin).post(PAGE, {"name": "Annotator", "role": "admin"})
    assert "already annotator here" in reply.context["form"].errors["name"][0]
    assert role_of(cast.annotator) == "annotator"


def test_a_later_dataset_cannot_shield_a_person_from_their_own_admin(cast, api):
    other, elsewhere = api(cast.outsider), "/api/v1/datasets/other/people"
    other.post(elsewhere, {"name": "annotator", "role": "annotator", "existing": True})
    assert is_not_theirs(other.patch(f"{elsewhere}/{cast.annotator.pk}", {"active": False}))
    admin, person = api(cast.admin), f"{CALL}/{cast.annotator.pk}"
    assert is_not_theirs(admin.post(f"{person}/link"))
    assert admin.patch(person, {"active": False}).json()["active"] is False
