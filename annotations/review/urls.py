from django.urls import path

from annotations.review import api as calls
from annotations.review import views

pages = [
    path("review/", views.screen, name="screen"),
    path("review/<id:record_id>/", views.amend, name="amend"),
    path("flags/", views.flag_list, name="flags"),
    path("flags/<id:flag>/resolve/", views.resolve, name="resolve"),
]
api = [
    path("review/next", calls.Next.as_view(), name="next"),
    path("review/preload", calls.Preload.as_view(), name="preload"),
    path("review/open", calls.Open.as_view(), name="open"),
    path("review/queue", calls.Queue.as_view(), name="queue"),
    path("review/unskip", calls.Unskip.as_view(), name="unskip"),
    path("review/recent", calls.Recent.as_view(), name="recent"),
    path("records/<id:record_id>/report", calls.Report.as_view(), name="report"),
    path("review/flags", calls.Flags.as_view(), name="flags"),
    path("review/flags/<id:flag>/resolve", calls.Resolve.as_view(), name="resolve"),
    path("review/<id:task>", calls.Submit.as_view(), name="submit"),
    path("review/<id:task>/check", calls.CheckDraft.as_view(), name="check"),
    path("review/<id:task>/skip", calls.Skip.as_view(), name="skip"),
    path("review/<id:task>/exclude", calls.Exclude.as_view(), name="exclude"),
    path("review/<id:task>/flag", calls.Flag.as_view(), name="flag"),
    path("review/<id:task>/vote", calls.Vote.as_view(), name="vote"),
]
