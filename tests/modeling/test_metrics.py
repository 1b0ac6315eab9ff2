import pytest

from modeling.metrics import interval_text, percentile_interval
from tests import needs


def test_resamples_that_all_agree_show_no_interval():
    assert interval_text(percentile_interval([1.0] * 100), ".2f") == ""
    assert (
        interval_text(percentile_interval(n / 1000 for n in range(1001)), ".1%") == "2.5% to 97.5%"
    )


@pytest.mark.ml
def test_no_table_prints_a_negative_zero():
    needs.module("matplotlib")
    from modeling.experiment.commands.options import table
    from modeling.experiment.report_attackers import _interval
    from modeling.privlex.report import score_cells
    from modeling.reporting import Report
    from modeling.table_files import with_deviations

    tiny = -1e-9
    row = {"drop": tiny, "drop_interval": (tiny, 1), "std": {"drop": 0}}
    row["intervals"] = {"drop": (tiny, 1)}
    cells = [*score_cells(row, ["drop"]), *with_deviations(row, ["drop"])]
    report = Report("Zeros")
    report.table(list("abcde"), [[tiny, *cells, _interval(row, "drop"), -0.5]])
    assert report.html().partition("<main")[2].count("-0.") == 1
    assert table({"method": row}, {"drop": "Drop"}).endswith(" 0.000")
