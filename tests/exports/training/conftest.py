import pytest

from tests.exports.training.finished import trainable_release
from tests.fakes.trainer import FakeTrainer


@pytest.fixture
def release(dataset, cast):
    return trainable_release(dataset, cast.annotator)


@pytest.fixture
def trainer():
    with FakeTrainer() as fake:
        yield fake
