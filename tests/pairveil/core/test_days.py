from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from pairveil.core.days import end_of, read_day, start_of
from pairveil.core.errors import UserError

SPELLINGS = """2026-09-21 | 2026/9/21 | 2026.09.21 | 20260921 | 21.9.2026 | 21/09/2026 | 9/21/2026
| 21-Sep-2026 | 21 SEPTEMBER 2026 | Sept. 21st, 2026 | Monday, 21st of September 2026
| 2026-09-21 00:00:00 | 2026-09-21T00:00 | ２０２６-０９-２１ | 2026–09–21 | 21Sep2026"""


def test_every_spelling_gives_the_same_day():
    assert {read_day(text) for text in SPELLINGS.split("|")} == {date(2026, 9, 21)}
    assert read_day("3.4.2026") == date(2026, 4, 3)
    assert read_day("4/4/2026") == date(2026, 4, 4)
    assert read_day("1 August 2026") == date(2026, 8, 1)
    assert read_day("Yesterday") == timezone.localdate() - timedelta(1)


def test_a_day_that_could_be_two_is_not_guessed():
    with pytest.raises(UserError, match="Write 2026-03-04 or 2026-04-03"):
        read_day("3/4/2026")


@pytest.mark.parametrize(
    "text", ["", "soon", "2026-02-30", "21/9/26", "2026-09", "2026-09-21 14:30", "9999-12-31"]
)
def test_what_is_no_day_is_refused(text):
    with pytest.raises(UserError, match="is not a day"):
        read_day(text)


def test_a_day_is_the_sites_even_when_the_clocks_change(settings):
    settings.TIME_ZONE = "Europe/Zurich"
    assert start_of(date(2026, 3, 29)) == datetime(2026, 3, 28, 23, tzinfo=UTC)
    assert end_of(date(2026, 3, 29)) == datetime(2026, 3, 29, 22, tzinfo=UTC)
