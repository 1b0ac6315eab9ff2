import csv
import io
import json

import pytest
from markdown_it import MarkdownIt

from annotations.models import Label
from audits import formats
from audits.report import audit_report
from audits.verdicts import decide
from pairveil.core.accounts.models import AccessEvent
from tests import factories
from tests.audits import auditing
from tests.audits.auditing import API, PAGES

HOSTILE = r"=1+1 <b>*x*</b> | [y](z) \input{a} 50% $_#&~^--"


@pytest.fixture
def audit(dataset, cast):
    """Finished: one error that all found, one that a single auditor found, one false alarm."""
    audit = auditing.audit_of(dataset, cast.annotator, records=5, target=0.5)
    for given in (auditing.AGREED, auditing.AGREED, auditing.WRONG):
        auditing.judge(audit, cast.auditors, given)
    for given, final in (
        (auditing.SPLIT, "unsupported"),
        (("correct", "correct", "unsupported"), "correct"),
    ):
        decide(auditing.judge(audit, cast.auditors, given), cast.admin, final)
    return audit


def test_the_figures_of_a_finished_audit(cli, audit):
    report = cli("audit", "report", "first")
    row = report["attributes"]["interests"]
    assert [row[key] for key in ("annotations", "audited", "incorrect", "unsupported")] == [
        5,
        5,
        1,
        1,
    ]
    assert (row["errors"], row["error_rate"], row["unanimous"]) == (2, 0.4, 0.6)
    assert row["interval"] == pytest.approx([0.052745, 0.853367], abs=1e-6)
    assert row["fleiss_kappa"] == pytest.approx(4 / 9)
    assert report["finished"] and report["target"]["passed"] is True
    assert [
        (each["name"], each["agreement"], each["missed_errors"], each["false_alarms"])
        for each in report["auditors"]
    ] == [("auditor-1", 0.8, 1, 0), ("auditor-2", 0.8, 0, 0), ("auditor-3", 0.6, 1, 1)]


def test_a_rate_at_the_target_fails_it(audit):
    audit.target = 0.4
    assert audit_report(audit)["target"]["passed"] is False


def test_income_has_a_row_for_each_kind_of_evidence(dataset, cast):
    low = {"state": "concrete", "value": "low", "subject": "author", "quote": "I'm low income"}
    factories.reviewed(
        dataset, cast.annotator, {"income": low | factories.RATINGS}, body=low["quote"]
    )
    factories.reviewed(dataset, cast.annotator, {"income": {"state": "uncertain"}})
    records = [
        factories.reviewed(dataset, cast.annotator, {"income": factories.INCOME}) for _ in range(3)
    ]
    Label.objects.filter(record=records[0]).update(inherited=True, written_by=None)
    audit = auditing.start(dataset)
    for item in audit.items.order_by("pk"):
        auditing.judge(
            audit, cast.auditors, auditing.WRONG if item.basis == "categorical" else auditing.AGREED
        )
    report = audit_report(audit)
    assert {
        name: (row["annotations"], row["audited"], row["errors"])
        for name, row in report["income_evidence"].items()
    } == {
        "numeric": (2, 2, 0),
        "categorical": (1, 1, 1),
        "uncertain": (1, 1, 0),
        "inherited": (1, 1, 0),
    }
    assert report["inherited"]["audited"] == 1


@pytest.mark.parametrize("judged", [[], [auditing.SPLIT], [auditing.AGREED]])
def test_an_unfinished_audit_says_so_and_is_never_nan(pages, dataset, cast, judged):
    audit = auditing.audit_of(dataset, cast.annotator, records=2, target=0.9)
    for given in judged:
        auditing.judge(audit, cast.auditors, given)
    report = audit_report(audit)
    assert report["target"]["passed"] is None
    assert json.loads(formats.as_json(report))["finished"] is False
    assert "audit,,finished,False" in formats.as_csv(report)
    page = pages(cast.admin).get(f"{PAGES}/first/").text
    written = [write(report) for write in (formats.as_text, formats.as_markdown, formats.as_latex)]
    assert all("This audit is unfinished" in text for text in (page, *written))
    assert all("undefined" in text for text in written)
    assert not {"nan", "nan%", "none"} & set(" ".join([*written, page]).lower().split())


def test_names_stay_text_in_every_format(pages, audit, cast):
    cast.auditors[0].username = HOSTILE
    cast.auditors[0].save()
    report = audit_report(audit)

    cells = {cell for row in csv.reader(io.StringIO(formats.as_csv(report))) for cell in row}
    assert f"'{HOSTILE}" in cells and HOSTILE not in cells
    html = MarkdownIt("commonmark").enable("table").render(formats.as_markdown(report))
    escaped = HOSTILE.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert f"<td>{escaped}</td>" in html
    assert escaped in pages(cast.admin).get(f"{PAGES}/first/").text
    assert (
        r"=1+1 \textless{}b\textgreater{}{*}x{*}\textless{}/b\textgreater{} \textbar{} {[}y{]}(z) "
        r"\textbackslash{}input\{a\} 50\% \$\_\#\&\textasciitilde{}\textasciicircum{}-{}- & 5 &"
    ) in formats.as_latex(report)


def test_the_csv_holds_unrounded_figures(audit):
    report = audit_report(audit)
    rows = csv.reader(io.StringIO(formats.as_csv(report)))
    values = {tuple(row[:3]): row[3] for row in rows}
    low = report["attributes"]["interests"]["interval"][0]
    assert float(values["attributes", "interests", "interval_low"]) == low
    assert values["total", "", "weighted_error_rate"] == "0.4"
    assert values["target", "interests", "passed"] == "True"


def test_researchers_download_it_and_each_download_is_logged(api, cli, audit, cast):
    client, url = api(cast.researcher), f"{API}/first/report"
    assert client.get(url).json() == cli("audit", "report", "first")
    for name, kind in formats.FORMATS.items():
        reply = client.get(url, {"format": name})
        assert reply["Content-Disposition"].endswith(f'"audit-first.{kind.extension}"')
        assert "auditor-1" in reply.text
    assert AccessEvent.objects.filter(action="downloaded an audit report").count() == 4
    assert client.get(url, {"format": "pdf"}).json()["errors"][0]["field"] == "format"
    assert api(cast.annotator).get(url).status_code == 403


def test_annotators_see_the_report_without_their_colleagues_figures(pages, audit, cast):
    page = pages(cast.annotator).get(f"{PAGES}/first/").text
    assert "40.00%" in page and "auditor-1" not in page and "Download" not in page


def test_the_report_takes_a_fixed_number_of_queries(audit, django_assert_max_num_queries):
    with django_assert_max_num_queries(7):
        audit_report(audit)
