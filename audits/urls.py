from django.urls import path

from audits.api import audits as audit_calls
from audits.api import items as item_calls
from audits.views import audits, items, judging

pages = [
    path("audits/", audits.index, name="index"),
    # No audit's name starts with an underscore.
    path("audits/_new/", audits.new, name="new"),
    path("audits/<str:name>/", audits.detail, name="detail"),
    path("audits/<str:name>/change/", audits.change, name="change"),
    path("audits/<str:name>/judge/", judging.screen, name="judge"),
    path("audits/<str:name>/judge/step/", judging.step, name="step"),
    path("audits/<str:name>/decide/", items.first_split, name="decide"),
    path("audits/<str:name>/items/", items.index, name="items"),
    path("audits/<str:name>/items/<id:item_id>/", items.detail, name="item"),
    path("audits/<str:name>/items/<id:item_id>/decision/", items.decide, name="decision"),
]
api = [
    path("audits", audit_calls.Audits.as_view(), name="audits"),
    path("audits/<str:name>", audit_calls.OneAudit.as_view(), name="audit"),
    path("audits/<str:name>/report", audit_calls.Report.as_view(), name="report"),
    path("audits/<str:name>/next", item_calls.NextSeat.as_view(), name="next"),
    path("audits/<str:name>/seats/<id:seat_id>", item_calls.GiveVerdict.as_view(), name="verdict"),
    path("audits/<str:name>/seats/<id:seat_id>/skip", item_calls.SkipSeat.as_view(), name="skip"),
    path("audits/<str:name>/items", item_calls.Items.as_view(), name="items"),
    path("audits/<str:name>/items/<id:item_id>", item_calls.OneItem.as_view(), name="item"),
    path(
        "audits/<str:name>/items/<id:item_id>/decision",
        item_calls.Decide.as_view(),
        name="decision",
    ),
]
