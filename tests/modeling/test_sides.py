import pickle

import pytest

from modeling.errors import ModelingError
from modeling.release import Example, Release
from tests.modeling.releases import record, write_release


@pytest.fixture
def side(tmp_path):
    records = [
        record("a", sex="Female", answers=("red", "pink", "pink")),
        record("b", location="Leeds", private=True),
    ]
    splits = {0: {"train": ["a", "b"], "validation": []}}
    return Release(write_release(tmp_path, records, splits=splits)).split(0).train


def test_a_side_is_a_list_of_examples_and_a_dataset_that_workers_can_be_sent(side):
    assert isinstance(side, list) and [type(each) for each in side] == [Example, Example]
    samples = pickle.loads(pickle.dumps(side)).dataset(size=8)
    first, second = pickle.loads(pickle.dumps(samples))
    assert first["image"].shape == (3, 8, 8) and first["answer"] == "pink"
    assert samples.classes["sex"][first["classes"]["sex"]] == "female"
    assert (second["classes"]["sex"], second["targets"]["location"]) == (-1, "Leeds")
    assert side.dataset(lambda picture: picture.mode)[0]["image"] == "RGB"


def test_a_release_without_images_says_so(side):
    side[0].image.unlink()
    with pytest.raises(ModelingError, match="no image for a"):
        Release(side[0].image.parent.parent).split(0).train.dataset()[0]


@pytest.mark.ml
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_data_loader_takes_a_side_as_it_is(side):
    from torch.utils.data import DataLoader

    [batch] = DataLoader(side, batch_size=2, num_workers=1)
    assert batch["image"].shape == (2, 3, 224, 224) and batch["private"].tolist() == [-1, 1]
    assert list(DataLoader(side, batch_size=2, collate_fn=list)) == [side]
