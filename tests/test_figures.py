"""The manual's figures for filters and PrivLEX are those of the committed results."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.ml


def test_each_page_holds_what_the_results_give():
    from benchmarks import figures

    for page, passages in figures.passages().items():
        words = " ".join((Path(__file__).parents[1] / page).read_text().split())
        assert [each for each in passages if " ".join(each.split()) not in words] == [], page
