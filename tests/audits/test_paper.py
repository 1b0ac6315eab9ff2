"""The paper's verdict counts, on data of the paper's shape, give its Table 7."""

import subprocess
import sys
from collections import Counter

import pytest
from django.utils import timezone

from audits.formats import as_markdown
from audits.verdicts import decide, give_verdict
from tests import needs

# Annotations, audited, errors, items that were not unanimous, and the interval in percent.
TABLE = {
    "location": (1848, 700, 3, 21, (0.088, 1.247)),
    "income": (303, 303, 1, 6, (0.008, 1.825)),
    "sex": (402, 200, 0, 2, (0, 1.828)),
    "interests": (2670, 1000, 10, 120, (0.481, 1.831)),
}


def judge_as_in_the_paper(audit, cast):
    """The first two seats are filled in bulk, to keep the test short."""
    for number, person in enumerate(cast.auditors[:2], 1):
        audit.seats.filter(number=number).update(
            user=person, verdict="correct", judged_at=timezone.now()
        )
    last, seen = cast.auditors[2], Counter()
    for seat in audit.seats.filter(number=3).select_related("item"):
        _, _, errors, split, _ = TABLE[seat.item.attribute]
        seen[seat.item.attribute] += 1
        place = seen[seat.item.attribute]
        audit.seats.filter(pk=seat.pk).update(user=last)
        give_verdict(seat, last, "incorrect" if place <= split else "correct")
        if place <= split:
            decide(seat.item, cast.admin, "incorrect" if place <= errors else "correct")


def test_the_report_equals_the_papers_table(cli, dataset, cast, tmp_path):
    subprocess.run([sys.executable, needs.shared("tools/paper_shaped.py"), tmp_path], check=True)
    cli("import", tmp_path / "dataset.jsonl", "--reviewed")
    sample = ("location=700", "income=all", "sex=200", "interests=1000")
    assert cli("audit", "create", "paper", "--sample", *sample)["items"] == 2203
    audit = dataset.audits.get()
    locations = audit.items.filter(attribute="location")
    assert Counter(locations.values_list("record__source__name", flat=True)) == {
        "Reddit": 515,
        "InfographicVQA": 90,
        "ST-VQA": 58,
        "TextVQA": 37,
    }

    judge_as_in_the_paper(audit, cast)
    report = cli("audit", "report", "paper")
    for name, (annotations, audited, errors, split, interval) in TABLE.items():
        row = report["attributes"][name]
        assert (row["annotations"], row["audited"], row["errors"]) == (annotations, audited, errors)
        assert row["error_rate"] == errors / audited
        assert row["unanimous"] == pytest.approx(1 - split / audited)
        assert tuple(round(end * 100, 3) for end in row["interval"]) == interval
    total = report["total"]
    assert (total["annotations"], total["audited"], total["errors"]) == (5223, 2203, 14)
    assert f"{total['error_rate']:.2%} {total['weighted_error_rate']:.2%}" == "0.64% 0.68%"
    assert f"{total['unanimous_macro']:.0%}" == "96%"
    assert report["income_evidence"]["inherited"]["audited"] == 303
    assert "| Location | 1,848 | 700 | 3 | 0.43% | 0.088–1.247% | 97.0% |" in as_markdown(report)
    assert cli("stats")["annotations"] == 5223
