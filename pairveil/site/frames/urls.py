from django.urls import URLPattern, path

from pairveil.site.frames import api as calls

pages: list[URLPattern] = []
api = [
    path("frames/labels", calls.Labels.as_view(), name="labels"),
    path("frames/history", calls.History.as_view(), name="history"),
    path("frames/verdicts", calls.Verdicts.as_view(), name="verdicts"),
    path("frames/progress", calls.Progress.as_view(), name="progress"),
]
