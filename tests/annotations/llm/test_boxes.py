import pytest

from annotations.llm.boxes import read_regions

BOX = [0.1, 0.2, 0.5, 0.9]


@pytest.mark.parametrize(
    "label",
    [
        {"regions": [BOX]},
        {"regions": [[0.5, 0.5, 0.1, 0.1], [1], None, [float("nan")] * 4, "a", BOX]},
        {"bbox": [100, 200, 500, 900]},
        {"regions": [{"label": "sign", "box_2d": [200, 100, 900, 500]}]},
        {"boxes": [{"x": 0.1, "y": 0.2, "width": 0.4, "height": 0.7}]},
        {"region": {"x1": 0.1, "y1": 0.2, "x2": 0.5, "y2": 0.9}},
        {"regions": [[80, 240, 400, 1080], [0, 0, 1100, 1100]]},
    ],
)
def test_the_usual_spellings_are_read_and_a_bad_box_costs_only_itself(label):
    assert read_regions(label, (800, 1200)) == [BOX]
