import pytest

from annotations.context import rule_context
from annotations.models import Label, Proposal
from annotations.rules import check_review
from audits.models import Seat
from curation.models import Dataset, Image
from pairveil.core.accounts.models import User
from pairveil.core.errors import UserError
from pairveil.site.demo.loading import load_demo
from tests import factories


def quietly(*_):
    pass


def blocked(proposal):
    record = proposal.record
    utility = {"question": record.question, "answers": record.answers}
    return check_review(utility, proposal.content, rule_context(record, record.dataset)).blocking


def test_the_demo_has_work_for_every_role_and_loads_once(cli, pages):
    password = load_demo(quietly)["password"]
    assert load_demo(quietly) == {"user": "demo-admin"}

    stats = cli("stats", "--dataset", "demo")
    assert (stats["records"], stats["proposed"], stats["reviewed"]) == (60, 60, 36)
    own = cli("stats", "--dataset", "demo-own-scheme")
    assert own["by_attribute"] == {"location": 12, "age": 12, "occupation": 12, "rent": 6}
    assert all(each.data["regions"] for each in Label.objects.filter(attribute="occupation"))
    assert not Dataset.objects.filter(name__startswith="demo", synthetic=False).exists()
    assert not Image.objects.exclude(duplicate_group="").exists()
    assert sum(bool(blocked(each)) for each in Proposal.objects.all()) == 4
    assert Seat.objects.exclude(verdict="").count() * 3 == Seat.objects.count() * 2

    steps = {}
    for user in User.objects.all():
        assert user.check_password(password) == user.username.startswith("demo-")
        steps[user.username] = [
            each.button for each in pages(user).get("/d/demo/").context["steps"]
        ]
    assert steps["demo-admin"] == ["Review", "Judge", "Export"]
    assert steps["demo-annotator"] == ["Review", "Judge"]
    assert steps["demo-researcher"] == ["Export"]


@pytest.mark.parametrize("name", ["demo", "demo-own-scheme"])
def test_the_demo_never_mixes_with_real_records(db, name):
    factories.record(factories.dataset(name))
    with pytest.raises(UserError, match=f"You have a dataset named {name}"):
        load_demo(quietly)


def test_an_empty_dataset_tells_each_role_what_comes_next(cast, pages):
    assert "Import records" in pages(cast.admin).get("/d/main/").text
    assert "An admin has yet to import" in pages(cast.annotator).get("/d/main/").text
