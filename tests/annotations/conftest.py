import pytest

from annotations.quality import planting
from annotations.quality.shares import set_shares
from tests.annotations.review.client import ReviewClient


@pytest.fixture
def reviewer(api):
    """`reviewer(user)` makes that person's review calls."""
    return lambda user: ReviewClient(api(user))


@pytest.fixture
def always_plant(monkeypatch, dataset):
    """Checks come first, for as long as there are settled records to make them from."""
    set_shares(dataset, check_share=0.5)
    monkeypatch.setattr(planting, "checks_before", lambda user, share: lambda task: 99)
