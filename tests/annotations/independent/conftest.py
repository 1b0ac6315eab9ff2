import pytest

from annotations.dataset_settings import change_settings
from tests import factories
from tests.annotations.independent.helpers import YORK, give


@pytest.fixture
def ask(dataset, cast):
    """`ask(2)` sets the number of reviews."""

    def change(reviews, **more):
        dataset.refresh_from_db()
        change_settings(dataset, {"reviews_per_record": reviews, **more}, cast.admin)

    return change


@pytest.fixture
def team(ask, cast, reviewer):
    """Three annotators, in a dataset that asks for two reviews."""
    ask(2)
    return [reviewer(each) for each in cast.auditors]


@pytest.fixture
def record(dataset):
    return factories.record(dataset)


@pytest.fixture
def disputed(record, team):
    """The id of a disagreement on `record`: Leeds against York."""
    give(team[0])
    give(team[1], YORK)
    return record.tasks.get().pk
