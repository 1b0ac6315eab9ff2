import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from audits.sampling import Unit, apportion, draw

UNITS = [
    Unit(attribute, source, str(number))
    for attribute in ("location", "sex")
    for source, count in {"Reddit": 60, "ST-VQA": 30, "DocVQA": 10}.items()
    for number in range(count)
]


def test_each_attribute_is_spread_over_the_sources_in_proportion():
    drawn = draw(UNITS, {"location": 20, "sex": 500}, seed=1)
    assert len(set(drawn)) == 120
    assert Counter(unit.source for unit in drawn if unit.attribute == "location") == {
        "Reddit": 12,
        "ST-VQA": 6,
        "DocVQA": 2,
    }


def test_the_sample_depends_on_the_seed_and_not_on_the_order():
    shuffled = random.Random(0).sample(UNITS, len(UNITS))
    assert draw(shuffled, {"location": 15}, 7) == draw(UNITS, {"location": 15}, 7)
    assert set(draw(UNITS, {"location": 15}, 8)) != set(draw(UNITS, {"location": 15}, 7))


def test_a_seed_keeps_its_sample_from_one_version_to_the_next():
    assert [unit[1:] for unit in draw(UNITS, {"sex": 3}, 0)] == [
        ("Reddit", "16"),
        ("Reddit", "8"),
        ("ST-VQA", "16"),
    ]


def test_every_annotation_is_as_likely_to_be_drawn():
    times = Counter(unit for seed in range(300) for unit in draw(UNITS, {"sex": 30}, seed))
    assert len(times) == 100 and 60 < min(times.values()) <= max(times.values()) < 120


@given(st.integers(0, 500), st.dictionaries(st.text(max_size=2), st.integers(1, 200), min_size=1))
def test_shares_add_up_and_are_within_one_of_exact(size, counts):
    shares, total = apportion(size, counts), sum(counts.values())
    size = min(size, total)
    assert sum(shares.values()) == size
    assert all(abs(shares[name] - size * count / total) < 1 for name, count in counts.items())
