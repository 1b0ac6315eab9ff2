from django.urls import path

from curation.reddit import api as calls
from curation.reddit import views

pages = [
    path("reddit/", views.index, name="index"),
    path("reddit/recheck/", views.recheck, name="recheck"),
]
api = [
    path("reddit/crawls", calls.Crawls.as_view(), name="crawls"),
    path("reddit/crawls/<id:crawl_id>", calls.OneCrawl.as_view(), name="crawl"),
    path("reddit/rechecks", calls.Rechecks.as_view(), name="rechecks"),
    path("reddit/omissions", calls.Omissions.as_view(), name="omissions"),
]
