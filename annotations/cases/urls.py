from django.urls import path

from annotations.cases import api as calls
from annotations.cases import views

pages = [
    path("inbox/", views.inbox_page, name="inbox"),
    path("cases/", views.index, name="index"),
    path("cases/<id:record_id>/", views.thread, name="thread"),
    path("cases/<id:record_id>/example/", views.example, name="example"),
]
api = [
    path("inbox", calls.Inbox.as_view(), name="inbox"),
    path("inbox/read", calls.InboxRead.as_view(), name="read"),
    path("cases", calls.Cases.as_view(), name="cases"),
    path("records/<id:record_id>/thread", calls.Thread.as_view(), name="thread"),
    path("records/<id:record_id>/example", calls.OneExample.as_view(), name="example"),
    path("examples", calls.Examples.as_view(), name="examples"),
]
