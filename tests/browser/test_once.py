"""Twice is once: every form and key, under a double click, a held key and a lost reply.

A new form fails `test_every_form` until it has a line in `every_form`, and a new button on the
review or judging screen fails until it is named below.
"""

import io
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.conf import settings as site_settings
from django.core.handlers.wsgi import WSGIRequest
from django.db import connection
from django.template.defaulttags import CsrfTokenNode
from django.urls import resolve
from django.utils.html import format_html
from playwright.sync_api import expect

from annotations.models import Claim, Flag, Opinion
from annotations.review import flags
from audits.models import Seat
from curation.models import Crawl, Dataset
from exports.models import TrainingRun
from exports.training import tries
from pairveil.core.accounts.links import password_link
from pairveil.core.accounts.tokens import issue_token
from pairveil.site.operations import table_dumps
from tests import factories
from tests.annotations.llm.conftest import llm  # noqa: F401
from tests.audits import auditing
from tests.browser.reviewing import SCREEN, Screen, proposed
from tests.curation.reddit.conftest import reddit  # noqa: F401
from tests.exports.training.finished import finished_run
from tests.modeling.releases import noise
from tests.populated import dispute, populate

pytestmark = pytest.mark.browser
TEMPLATES = Path(site_settings.TEMPLATES[0]["DIRS"][0])
PASSWORD = "three calm herons"
GAP_SECONDS = 0.3
posts = []


def everything():
    # Three times for each post, which through the models would be most of the test's time.
    names = [table._meta.db_table for table in table_dumps.kept_tables(apps)]
    with connection.cursor() as cursor:
        return [cursor.execute(f'SELECT * FROM "{name}" ORDER BY 1').fetchall() for name in names]


def losing_replies(get_response):
    """The site gets each POST twice, and the browser only the second reply."""

    def middleware(request):
        if request.method != "POST":
            return get_response(request)
        states, replies = [everything()], []
        for _ in range(2):
            copy = WSGIRequest(request.environ | {"wsgi.input": io.BytesIO(request.body)})
            reply = get_response(copy)
            states.append(everything())
            replies.append(
                (reply.status_code, reply.get("Location"), reply.content, sorted(reply.cookies))
            )
        posts.append((request.path, states, replies))
        return reply

    return middleware


@pytest.fixture
def lossy(settings, live_server, monkeypatch):
    """Also marks each form with the template and line that it comes from."""
    render = CsrfTokenNode.render

    def marked(node, context):
        place = f"{node.origin.template_name}:{node.token.lineno}"
        return render(node, context) + format_html('<i hidden data-form="{}"></i>', place)

    monkeypatch.setattr(CsrfTokenNode, "render", marked)
    site = live_server.thread.httpd.get_app()
    while not getattr(site, "_middleware_chain", None):
        site = site.application
    monkeypatch.setattr(site, "_middleware_chain", losing_replies(site._middleware_chain))
    posts.clear()


class Hand:
    """Input with its own time stamps, so that a busy machine cannot stretch a double click."""

    def __init__(self, page):
        self.page, self.send = page, page.context.new_cdp_session(page).send

    def click(self, point, at):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": at}
            self.send("Input.dispatchMouseEvent", event | point)

    def double_click(self, button, between):
        button.scroll_into_view_if_needed()
        box, at = button.bounding_box(), time.time()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.click(point, at)
        between()
        self.click(point, at + GAP_SECONDS)

    def key(self, chord, at, held=False):
        modifier, _, key = chord.rpartition("+")
        code = key if key == "Enter" else f"{'Digit' if key.isdigit() else 'Key'}{key.upper()}"
        event = {"key": key, "code": code, "autoRepeat": held, "timestamp": at}
        event["modifiers"] = {"": 0, "Control": 2, "Shift": 8}[modifier]
        typed = {"text": "\r", "windowsVirtualKeyCode": 13} if chord == "Enter" else {}
        self.send("Input.dispatchKeyEvent", event | typed | {"type": "keyDown"})
        self.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})

    def overdo_key(self, chord, between):
        """Press it, tap it again, and hold it."""
        self.key(chord, at := time.time())
        between()
        self.key(chord, at + GAP_SECONDS)
        self.key(chord, at + 2, held=True)

    def rest(self):
        """Any other key tells the next press from a second half."""
        self.page.keyboard.press("F9")


class Visitor:
    def __init__(self, page, site):
        self.page, self.site, self.hand, self.covered = page, site, Hand(page), set()
        page.on("dialog", lambda question: question.accept())
        # A page would reload by itself when it hears that a job has ended.
        self.hand.send("Network.enable")
        self.hand.send("Network.setBlockedURLs", {"urls": ["*htmx*"]})

    def __call__(self, path, name, fields=None, *, row=None, sees=None, changes=True):
        """Fill in the form of the button `name`, at `path` or on the open page, and overdo it."""
        page = self.page
        if path is not None:
            page.goto(self.site + (path if path.startswith("/") else f"/d/main/{path}"))
        within = page.locator("tr", has_text=row) if row else page
        button = within.locator("button", has_text=re.compile(f"^{name}")).first
        assert button.count(), f"{page.url} has no button {name}"
        form = button.locator("xpath=ancestor::form")
        button.evaluate("button => button.closest('details')?.setAttribute('open', '')")
        for field, value in (fields or {}).items():
            fill(form.locator(f"[name={field}]"), value)
        self.covered.add(form.locator("[data-form]").get_attribute("data-form"))

        posts.clear()
        self.hand.rest()
        page.evaluate("window.isOld = true")
        arrived = "() => !window.isOld && document.readyState === 'complete'"
        self.hand.double_click(button, lambda: page.wait_for_function(arrived))
        if page.evaluate(FOCUS_A_BUTTON):
            self.hand.key("Enter", time.time() + 1, held=True)
        assert page.locator("main [role=alert]:not(.warning):visible").all_inner_texts() == [], name
        if sees:
            expect(page.locator("main")).to_contain_text(sees)
        [(address, (before, once, twice), (lost, shown))] = posts
        self.covered.add(resolve(address).view_name)
        # What changes nothing may run again, and its page then has a new token.
        assert (lost == shown if changes else lost[:2] == shown[:2]) and shown[0] < 400, name
        assert once == twice and (before != once or not changes), name
        assert not page.evaluate("window.wasSent"), name


FOCUS_A_BUTTON = """() => {
    addEventListener("click", () => (window.wasSent = true));
    const button = document.querySelector("main form[method=post] button");
    button?.focus();
    return document.activeElement === button;
}"""


def fill(field, value):
    kind = field.first.evaluate("field => field.type")
    if kind == "file":
        field.set_input_files(value)
    elif kind == "select-one":
        field.select_option(value)
    elif value is True:
        field.check()
    elif kind in ("radio", "checkbox"):
        field.and_(field.page.locator(f'[value="{value}"]')).check()
    else:
        field.fill(value)


def every_form(press, dataset, cast, ids):
    link = urlsplit(password_link(cast.admin)).path
    new_password = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    press(link, "Set password", new_password)
    press(None, "Sign out", changes=False)
    press(None, "Sign in", {"username": "admin", "password": PASSWORD})
    press("/account/password/", "Change password", {"old_password": PASSWORD} | new_password)
    press("/account/", "Make a token", {"name": "script"})
    press(None, "Revoke", sees="no longer works")
    press("/datasets/", "Create dataset", {"name": "second"})

    press("people/", "Add", {"name": "kim"}, sees="Pass this link to kim")
    press(None, "Add", {"name": "outsider"}, sees="the person you mean", changes=False)
    press(None, "Yes, add", sees="outsider is now annotator")
    press(None, "Save", {"role": "researcher"}, row="kim", sees="kim is now researcher")
    for action in ("New password link", "Deactivate", "Activate", "Remove"):
        press(None, action, row="kim")
    press("settings/", "Save settings", {"hours_per_year": "2000"})
    toml = {"name": "a.toml", "mimeType": "text/plain", "buffer": dataset.scheme.to_toml().encode()}
    press("scheme/", "Load", {"file": toml}, sees="shows your file", changes=False)
    press(None, "Save scheme", {"guidelines": "Look twice."}, sees="Version 3 is in force")
    press("quality/", "Save", {"hidden_share": "10"})
    settled = factories.reviewed(dataset, cast.annotator)
    press(f"practice/records/{settled.pk}/", "Use for practice", {"explanation": "See the shelf."})
    press(None, "Save", {"required": True}, sees="Practice is on")
    press(None, "Send to practice", row="annotator", sees="starts the practice again")
    press(f"assignments/{cast.annotator.pk}/", "Save", {"quota": "50"}, sees="is saved")
    press(None, "Share out", {"deadline": "2999-01-01"}, sees="shared out")
    Dataset.objects.update(uses_practice=False)

    photo = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": factories.jpeg()}
    press("import/", "Upload and preview", {"files": photo}, sees="The first rows")
    press(None, "Import")
    press("jobs/", "Cancel")
    press(None, "Try again")
    press(f"sources/{ids['source_id']}/", "Save", {"licence": "CC0"})
    press("reddit/", "Crawl", {"subreddits": "plants"})
    assert Crawl.objects.count() == 2
    press(None, "Stop")
    press("reddit/", "Resume")
    factories.record(dataset, origin="crawl", post_id="abc")
    press("reddit/", "Recheck now")

    press("proposals/prompts/utility/", "Save", {"text": "Ask about the picture."})
    press("proposals/prompts/utility/", "Restore")
    press("proposals/", "Start run")
    for action in ("Pause", "Resume", "Cancel run"):
        press(None, action)
    row = f"id,question,answers\n{factories.record(dataset).external_id},What is on the rug?,A cat"
    table = {"name": "mine.csv", "mimeType": "text/csv", "buffer": row.encode()}
    press("proposals/upload/", "Add proposals", {"file": table, "model": "mine"}, sees="Added")
    press("flags/", "Answer", {"note": "Go ahead."}, sees="with your answer")
    press(None, "Dismiss")
    press(None, "Exclude", {"exclude_for": "corrupt_image"}, sees="is excluded")

    press(f"audits/first/items/{ids['item_id']}/", "Correct", sees="is settled")
    press(
        "audits/_new/",
        "Start the audit",
        {"name": "second", "method": "custom", "size-interests": "1"},
    )
    dataset.memberships.filter(user__in=cast.auditors[1:]).update(role="researcher")
    dataset.memberships.filter(user=cast.outsider).delete()
    press("audits/second/", "Let people audit")
    for action in ("Close this audit", "Reopen", "Delete this audit"):
        press(None, action)

    press("training/new/first/?method=privlex", "Start training")
    assert TrainingRun.objects.count() == 2
    for action in ("Cancel run", "Try again", "Cancel run", "Delete"):
        press(None, action)
    filtered = finished_run(dataset.releases.get(name="first"), "tgap")
    noise(0).save(content := io.BytesIO(), "PNG")
    photo = {"name": "mine.png", "mimeType": "image/png", "buffer": content.getvalue()}
    press(f"training/{filtered.pk}/try/", "Try it", {"photo": photo, "questions": "Where?"})
    assert tries.tries_of(cast.admin).exclude(pk=ids["job_id"]).count() == 1
    press("scoring/", "Score", {"run": str(ids["run_id"])})
    press(None, "Set", {"order": "private"})
    for action in ("Stop", "Try again", "Remove the scores"):
        press("scoring/", action)
    dataset.memberships.filter(user=cast.admin).update(role="researcher")
    press(f"training/{ids['run_id']}/", "Score the dataset")
    dataset.memberships.filter(user=cast.admin).update(role="admin")
    press("releases/", "Make release", {"name": "second"})
    press("releases/first/", "Get the public version")
    press("releases/second/", "Delete", sees="second is deleted")

    press("agreement/", "Save", {"reviews_per_record": "2"}, sees="no label yet")
    second = dispute(factories.record(dataset), [cast.annotator, cast.admin])
    choice = {"choice-interests": str(Opinion.objects.filter(task=second).first().pk)}
    press(f"disagreements/{second}/", "Save the label", choice, sees="is settled")
    press(None, "Exclude", {"exclude_for": "corrupt_image"}, sees="No disagreements")

    case = factories.reviewed(dataset, cast.annotator)
    press(f"cases/{case.pk}/", "Send and settle", {"text": "A fern counts."}, sees="settles it")
    press(None, "Add to the guidelines", sees="It is an example")
    press(f"records/recall/?source_id={case.external_id}", "Recall", sees="1 record went back")

    press("erase/", "Preview", {"values": "plain words 1"}, changes=False)
    press(f"records/{ids['record_id']}/", "Erase", changes=False)
    press(None, "Erase for good", sees="Erased 1 record.")


def forms_in_templates():
    """Each form's place, and each route that a button sends its form to instead."""
    for path in TEMPLATES.rglob("*.html"):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            yield from re.findall(r"formaction=\"{% page '([^']+)'", line)
            if "{% csrf_token %}" in line:
                yield f"{path.relative_to(TEMPLATES)}:{number}"


@pytest.mark.usefixtures("llm", "reddit")
def test_every_form(new_page, live_server, lossy, dataset, cast):
    ids = populate(dataset, cast)
    for _ in range(2):
        flags.report(factories.record(dataset), cast.annotator, "Is this allowed?")
    visitor = Visitor(new_page(), live_server.url)
    every_form(visitor, dataset, cast, ids)
    # The judging screen's form has the tests below.
    others = {form for form in forms_in_templates() if not form.startswith("audits/judge.html")}
    assert others - visitor.covered == set()


def test_no_other_script_sends_changes():
    root = TEMPLATES.parent
    scripts = {path.name: path.read_text() for path in root.glob("*/static/**/*.js")}
    scripts |= {path.name: path.read_text() for path in root.glob("pairveil/*/static/**/*.js")}
    assert [name for name, text in scripts.items() if "fetch(" in text] == ["server.js"]
    senders = {name for name, text in scripts.items() if '/server.js"' in text}
    assert senders == {"flow.js", "judge.js", "report.js", "work.js"}
    sending = re.compile(r"hx-(post|put|patch|delete)")
    found = [path for path in TEMPLATES.rglob("*.html") for _ in sending.findall(path.read_text())]
    # The scheme's preview changes nothing, and is too long for an address.
    assert found == [TEMPLATES / "schemes/edit.html"]


def test_a_second_click_misses_the_button_that_has_taken_the_firsts_place(signed_in, cast):
    for _ in range(3):
        issue_token(cast.admin, "script")
    page = signed_in(cast.admin, "/account/")
    revoke = page.get_by_role("button", name="Revoke")

    # Without the message, the next row comes to lie exactly under the pointer.
    def next_row_is_there():
        expect(revoke).to_have_count(2)
        page.wait_for_load_state()
        page.locator(".notice").evaluate("notice => notice.remove()")
        page.evaluate(FOCUS_A_BUTTON)

    Hand(page).double_click(revoke.first, next_row_is_there)
    assert not page.evaluate("window.wasSent") and cast.admin.tokens.count() == 2


def buttons(page, selector):
    names = "buttons => buttons.map(each => each.dataset.key ?? each.id)"
    return set(page.locator(f"{selector} button:not(.viewer *, [data-closes])").evaluate_all(names))


def test_every_key_and_button_of_the_judging_screen(signed_in, lossy, dataset, cast):
    for _ in range(9):
        factories.reviewed(dataset, cast.annotator)
    audit = auditing.start(dataset)
    page = signed_in(cast.auditors[0], f"{auditing.PAGES}/first/judge/")
    hand, done = Hand(page), 0
    expect(page.locator(".seat")).to_be_visible()
    assert buttons(page, "#judge") == {"1", "2", "3", "s", "u", "r"}

    def next_item_is_up():
        expect(page.locator(f".seat:not([data-seat='{seat}'])")).to_be_visible()
        expect(page.locator("#judge")).not_to_have_attribute("aria-busy", "true")

    seat = None
    for key in "123s":
        for by_key in (True, False):
            next_item_is_up()
            hand.rest()
            seat = page.locator(".seat").get_attribute("data-seat")
            if by_key:
                hand.overdo_key(key, next_item_is_up)
            else:
                hand.double_click(page.locator(f"[data-key='{key}']"), next_item_is_up)
            next_item_is_up()
            done += 1
            skipped = audit.items.filter(skipped_by=cast.auditors[0]).count()
            assert Seat.objects.exclude(verdict="").count() + skipped == done, key
            expect(page.locator("#error")).to_be_hidden()

    page.keyboard.press("r")
    page.get_by_label("What should they look at?").fill("A face is showing.")
    reported = expect(page.get_by_text("Reported.")).to_be_visible
    hand.double_click(page.get_by_role("button", name="Send report"), reported)
    reported()
    assert Flag.objects.count() == 1


def test_every_key_and_button_of_the_review_screen(signed_in, lossy, dataset, cast):
    for _ in range(9):
        proposed(dataset)
    screen = Screen(signed_in(cast.annotator, SCREEN))
    page, hand, done = screen.page, Hand(screen.page), 0
    opens_or_reads = {"Shift+B", "Shift+F", "Shift+X", "G", "?", "refresh"}
    sets_a_value = {"Shift+P", "Shift+U", "unskip"}
    assert buttons(page, "#review") - {""} == {"submit", "Shift+S", *opens_or_reads, *sets_a_value}
    endings = {
        "#submit": ("Control+Enter", []),
        "#skip": ("Shift+S", []),
        "#flag-dialog .primary": ("Control+Enter", ["Shift+F", "x"]),
        "#exclude-dialog .primary": ("Enter", ["Shift+X", "5"]),
    }
    assert page.locator("form[data-sends]").count() == 2

    def next_record_is_up():
        expect(page.locator("#record-id")).not_to_have_text(shown)
        screen.settle()

    for button, (key, before) in endings.items():
        for by_key in (True, False):
            shown = page.locator("#record-id").inner_text()
            hand.rest()
            screen.press(*before)
            if by_key:
                hand.overdo_key(key, next_record_is_up)
            else:
                hand.double_click(page.locator(button), next_record_is_up)
            screen.settle()
            done += 1
            assert Claim.objects.exclude(outcome__in=["open", "dropped"]).count() == done, (
                button,
                by_key,
            )
            expect(screen.banner).to_be_hidden()
