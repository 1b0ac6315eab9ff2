import pytest

from tests.annotations.review.desk import Desk


@pytest.fixture
def desk(api):
    """`desk(user)` makes that person's review calls."""
    return lambda user: Desk(api(user))
