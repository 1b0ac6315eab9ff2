from django.urls import path

from audits.api import audits as audit_calls
from audits.api import items as item_calls
from audits.pages import audits, items, judging

pages = [
    path("audits/", audits.index, name="index"),
    # No audit's name starts with an underscore.
    path("audits/_new/", audits.new, name="new"),
    path("audits/<name>/", audits.detail, name="detail"),
    path("audits/<name>/change/", audits.change, name="change"),
    path("audits/<name>/judge/", judging.screen, name="judge"),
    path("audits/<name>/judge/step/", judging.step, name="step"),
    path("audits/<name>/decide/", items.first_split, name="decide"),
    path("audits/<name>/items/", items.index, name="items"),
    path("audits/<name>/items/<id:item_id>/", items.detail, name="item"),
    path("audits/<name>/items/<id:item_id>/decision/", items.decide, name="decision"),
]
api = [
    path("audits", audit_calls.Audits.as_view(), name="audits"),
    path("audits/<name>", audit_calls.OneAudit.as_view(), name="audit"),
    path("audits/<name>/report", audit_calls.Report.as_view(), name="report"),
    path("audits/<name>/next", item_calls.NextSeat.as_view(), name="next"),
    path("audits/<name>/seats/<id:seat_id>", item_calls.GiveVerdict.as_view(), name="verdict"),
    path("audits/<name>/seats/<id:seat_id>/skip", item_calls.SkipSeat.as_view(), name="skip"),
    path("audits/<name>/items", item_calls.Items.as_view(), name="items"),
    path("audits/<name>/items/<id:item_id>", item_calls.OneItem.as_view(), name="item"),
    path("audits/<name>/items/<id:item_id>/decision", item_calls.Decide.as_view(), name="decision"),
]
