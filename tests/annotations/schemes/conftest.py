import pytest

from tests import factories


@pytest.fixture
def own(dataset):
    return factories.own_scheme(dataset)
