import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audits import targets
from pairveil.core.agreement import fleiss_kappa, gwet_ac1, krippendorff_alpha
from pairveil.core.intervals import exact_interval, upper_bound
from tests import needs

COEFFICIENTS = (gwet_ac1, fleiss_kappa, krippendorff_alpha)
# The worked examples in the README of Gwet's irrCAC package, as tallies.
ABSTRACTORS = ["200"] * 13 + ["020"] * 20 + ["011"] * 11 + ["002"] * 56
PSYCHIATRISTS = "00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300"
PSYCHIATRISTS += " 10050 02031"
WITH_GAPS = "30000 03100 00400 00400 04000 11110 00040 31000 04000 00003 20000 00100"
three_ratings = st.lists(st.integers(0, 2), min_size=3, max_size=3).map(
    lambda ratings: tuple(map(ratings.count, range(3)))
)


@pytest.mark.parametrize(
    ("rows", "published", "places"),
    [
        (ABSTRACTORS, (0.8493305, 0.7962397, 0.7972585), 7),
        (PSYCHIATRISTS.split(), (0.4448007, 0.4139265, 0.4204384), 7),
        (WITH_GAPS.split(), (0.77544, 0.76117, 0.74342), 5),
    ],
)
def test_agreement_equals_the_published_examples(rows, published, places):
    tallies = [tuple(map(int, row)) for row in rows]
    assert tuple(round(measure(tallies), places) for measure in COEFFICIENTS) == published


@given(st.lists(three_ratings, min_size=1, max_size=40))
def test_kappa_equals_statsmodels(tallies):
    tallies.append((1, 1, 1))
    oracle = needs.module("statsmodels.stats.inter_rater").fleiss_kappa(tallies)
    assert fleiss_kappa(tallies) == pytest.approx(oracle)
    # With no gaps, alpha is kappa with a correction for a small sample.
    ratings = 3 * len(tallies)
    assert krippendorff_alpha(tallies) == pytest.approx(1 - (1 - oracle) * (ratings - 1) / ratings)


def test_only_ac1_survives_when_nearly_every_verdict_is_correct():
    assert [measure([(3, 0, 0)] * 200) for measure in COEFFICIENTS] == [1.0, None, None]
    nearly = [(3, 0, 0)] * 198 + [(2, 1, 0)] * 2
    assert gwet_ac1(nearly) > 0.99 and abs(fleiss_kappa(nearly)) < 0.01


@pytest.mark.parametrize("tallies", [[], [(1, 0, 0), (0, 1, 0)]])
def test_agreement_is_undefined_without_a_pair_of_ratings(tallies):
    assert [measure(tallies) for measure in COEFFICIENTS] == [None, None, None]


@given(st.integers(1, 50_000), st.floats(0, 1), st.sampled_from([0.9, 0.95, 0.99]))
def test_the_interval_equals_statsmodels(trials, share, confidence):
    oracle = needs.module("statsmodels.stats.proportion").proportion_confint
    for hits in (round(share * trials), min(3, trials)):
        expected = oracle(hits, trials, 1 - confidence, "beta")
        assert exact_interval(hits, trials, confidence) == pytest.approx(expected, abs=1e-9)


def test_the_interval_at_its_edges():
    assert exact_interval(0, 0) == (0, 1)
    assert exact_interval(0, 200)[0] == 0 and exact_interval(200, 200)[1] == 1


@pytest.mark.parametrize(
    ("size", "rate"), [(20, 0.3), (200, 0.002), (303, 0.01), (700, 0.0043), (1000, 0.05)]
)
def test_the_interval_and_the_limit_cover_the_true_rate(size, rate):
    runs = 20_000
    draws = needs.module("numpy").random.default_rng(0).binomial(size, rate, runs)
    inside = under = 0
    for errors, times in Counter(draws.tolist()).items():
        low, high = exact_interval(errors, size)
        inside += times * (low <= rate <= high)
        under += times * (rate <= upper_bound(errors, size, targets.TAIL))
    assert inside / runs >= 0.95 and under / runs >= 0.95


@pytest.mark.parametrize(
    ("target", "tolerated", "size"), [(0.05, 0, 59), (0.05, 1, 93), (0.01, 0, 299), (0.01, 2, 628)]
)
def test_sample_sizes(target, tolerated, size):
    assert targets.sample_size(target, tolerated, 10_000) == size


def test_a_planned_sample_passes_and_one_item_fewer_does_not():
    rng = random.Random(0)
    for _ in range(30):
        target, tolerated = rng.uniform(0.005, 0.2), rng.randrange(6)
        size = targets.sample_size(target, tolerated, 100_000)
        assert targets.errors_allowed(target, size, 100_000) == tolerated
        assert targets.errors_allowed(target, size - 1, 100_000) == (
            tolerated - 1 if tolerated else None
        )


def test_an_audit_of_every_annotation_knows_the_rate():
    assert targets.sample_size(0.01, 0, 40) == 40
    assert targets.highest_rate(1, 40, 40) == 0.025
    assert targets.errors_allowed(0.05, 40, 40) == 1
