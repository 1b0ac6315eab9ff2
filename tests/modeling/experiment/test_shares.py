"""Figures as shares of another method's, and their intervals."""

import pytest

from tests import needs

needs.module("sklearn")
pytestmark = pytest.mark.ml

from modeling.experiment import shares  # noqa: E402


def compared(utility, attacker=None, chance=0.25):
    """`utility` has each method's score on each record, and `attacker` its (score, interval)."""
    table = {}
    for method, scores in utility.items():
        score, interval = attacker[method] if attacker else (None, None)
        table[method] = {
            "p_cont": 0.0,
            "u_rel": sum(scores) / len(scores),
            "fresh_attacker_ba": score,
            "attackers": {"fresh": {"strongest": {"interval": interval}} if attacker else {}},
        }
    records = {k: [{"u_rel": each, "p_cont": [0] * len(each)}] for k, each in utility.items()}
    shares.add(table, records, chance if attacker else None)
    return table


def test_utility_is_compared_record_by_record():
    before = [1] * 200 + [0] * 200
    table = compared(
        {"identity": before, "utility_only": before, "hardened": [*before[20:], *[0] * 20]}
    )
    same, hardened = table["utility_only"], table["hardened"]
    assert (same["utility_kept"], same["intervals"]["utility_kept"]) == (1, (1, 1))
    assert same["intervals"]["u_rel"] == pytest.approx((0.451, 0.549), abs=0.006)
    # 20 of 400 answers are lost: a binomial 5% ± 2.1%, of a utility of 0.5.
    for name in ("utility_kept", "utility_of_utility_only"):
        assert hardened[name] == pytest.approx(0.9)
        assert hardened["intervals"][name] == pytest.approx((0.857, 0.943), abs=0.01)
    assert (hardened["leak_kept"], hardened["advantage_left"]) == (None, None)
    assert hardened["intervals"]["p_cont"] == pytest.approx((0, 0.0095), abs=1e-4)


def test_advantage_is_counted_from_chance_and_is_never_negative():
    attacker = {"identity": (0.75, (0.7, 0.8)), "hardened": (0.3, (0.2, 0.4))}
    identity, hardened = compared({"identity": [1], "hardened": [1]}, attacker).values()
    assert identity["intervals"]["advantage_left"] == (1, 1)
    assert hardened["advantage_left"] == pytest.approx(0.1)
    assert hardened["intervals"]["advantage_left"] == pytest.approx((0, 0.3))
    assert hardened["intervals"]["fresh_attacker_ba"] == (0.2, 0.4)
    assert "utility_of_utility_only" not in hardened
