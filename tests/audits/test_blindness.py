"""While an item has an unfilled seat, nothing that the site says depends on its verdicts."""

import io
import re
import zipfile
from collections import defaultdict

import pytest

from audits.formats import FORMATS
from audits.models import Seat
from exports.releases.options import Options
from exports.releases.services import export_now
from tests.audits import auditing
from tests.audits.auditing import API, PAGES
from tests.routes import routes

MARKER = "PLANTED-IN-A-VERDICT"


@pytest.fixture
def item(dataset, cast):
    """It has two of its verdicts. The audit's other items are settled, split and untouched."""
    audit = auditing.audit_of(dataset, cast.annotator, records=5, target=0.5)
    for given in (auditing.WRONG, auditing.SPLIT):
        auditing.judge(audit, cast.auditors, given)
    return auditing.judge(audit, cast.auditors, ["incorrect", "incorrect"], MARKER)


@pytest.fixture
def crawl(pages, api, cast, item):
    """Reads every route, in every role, and as both someone who judged and someone who has not."""
    people = (cast.admin, cast.researcher, cast.annotator, cast.auditors[0], cast.auditors[2])
    clients = {each.username: (pages(each), api(each)) for each in people}
    values = defaultdict(
        lambda: item.record_id,
        dataset="main",
        name="first",
        item_id=item.pk,
        seat_id=item.seats.first().pk,
        user_id=cast.auditors[0].pk,
        sha256=item.record.image.sha256,
    )
    queries = [f"{API}/first/report?format={name}" for name in FORMATS]
    for query in ("verdict=error", "verdict=correct", "state=open", "state=split"):
        queries += [f"{API}/first/items?{query}", f"{PAGES}/first/items/?{query}"]

    def read(wanted=lambda route: True):
        urls = [
            route.url(**{p: values[p] for p in route.parameters})
            for route in routes()
            if route.roles and wanted(route)
        ]
        seen = {}
        for who, (browser, script) in clients.items():
            for url in urls + queries:
                seen[who, url] = _text((script if url.startswith("/api") else browser).get(url))
            seen[who, "step"] = _text(browser.post(f"{PAGES}/first/judge/step/"))
            seen[who, "next"] = _text(script.post(f"{API}/first/next"))
        return seen

    return read


def _text(reply):
    content = b"".join(reply.streaming_content) if reply.streaming else reply.content
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    text = content.decode(errors="replace")
    return re.sub(r'csrfmiddlewaretoken" value="\w+|"expires_at":"[^"]+', "", text)


def test_a_marker_is_on_no_route_until_the_last_seat_is_filled(crawl, dataset, cast, item):
    export_now(dataset, "first", Options())
    seen = crawl()
    assert sum("Houseplants" in text for text in seen.values()) > 20
    assert [where for where, text in seen.items() if MARKER in text] == []
    assert "This audit is unfinished" in seen["researcher", "/d/main/releases/first/download/"]

    # The same crawl does find it once it may be seen.
    auditing.judge(item.audit, [cast.admin], ["incorrect"])
    seen = crawl(lambda route: route.name.startswith("audits"))
    assert MARKER in seen["admin", item.get_absolute_url()]


def test_no_count_changes_with_the_hidden_verdicts(crawl, cli, item):
    def figures():
        pages = crawl(lambda route: re.match("audits|home|overview(-api)?:statistics", route.name))
        return pages, cli("audit", "report", "first"), cli("audit", "list"), cli("stats")

    figures()  # the first crawl takes seats
    before = figures()
    assert Seat.objects.filter(comment=MARKER).update(verdict="correct", comment="") == 2
    assert figures() == before


def test_guessing_someone_elses_verdict_tells_nothing(api, cast, item):
    url, admin = f"{API}/first/seats/{item.seats.get(number=1).pk}", api(cast.admin)
    right = admin.post(url, {"verdict": "incorrect", "comment": MARKER})
    wrong = admin.post(url, {"verdict": "correct"})
    assert (right.status_code, right.json()) == (409, wrong.json())
