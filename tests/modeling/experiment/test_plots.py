import pytest

from tests import needs

needs.module("matplotlib")
pytestmark = pytest.mark.ml

from modeling.experiment import plots  # noqa: E402


def test_the_curve_labels_points_that_coincide_once():
    def points(*attackers):
        return [
            {"strength": strength, "p_cont": None, "fresh_attacker_ba": each, "u_rel": 0.6}
            for strength, each in enumerate(attackers)
        ]

    curves = {"hardened": points(1.0, 0.3, 0.2), "tgap": points(1.0, 1.0, 0.99)}
    metrics = {
        "methods": curves,
        "curve": {"methods": curves},
        "chance": {"p_cont": None, "attacker_ba": 0.2},
        "blank_image": {"u_rel": 0.3},
    }
    labels = plots.curve(metrics).axes[1].texts
    assert [(each.get_text(), each.xy[0]) for each in labels] == [("0", 1), ("1", 0.3), ("2", 0.2)]
