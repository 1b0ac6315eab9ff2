from modeling.metrics import interval_text, percentile_interval


def test_resamples_that_all_agree_show_no_interval():
    assert interval_text(percentile_interval([1.0] * 100), ".2f") == ""
    assert (
        interval_text(percentile_interval(n / 1000 for n in range(1001)), ".1%") == "2.5% to 97.5%"
    )
