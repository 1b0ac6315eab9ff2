import pytest
from django.template import Context, Template

from audits import tables
from exports.models import TrainingRun
from exports.training.results import rows_of


@pytest.mark.parametrize("tiny", [-0.0, -1e-9])
def test_what_rounds_to_zero_has_no_minus_sign(tiny):
    page = "{{ x|percent:1 }} {{ x|floatformat:1 }} {% widthratio x 1 100 %}"
    assert Template(page).render(Context({"x": tiny})) == "0.0% 0.0 0"
    assert (tables.percent(tiny), tables.plain_percent(-0.0)) == ("0.00%", "0%")

    row = {
        "name": "tgap",
        "p_acc": tiny,
        "u_rel": tiny,
        "std": {},
        "intervals": {"p_acc": [tiny, 1]},
    }
    (shown,) = rows_of(TrainingRun(method="tgap", figures={"rows": [row]}))
    assert (shown.cells[0], shown.cells[-1]) == (("0.000", "0.00 to 1.00"), ("0.000", ""))
