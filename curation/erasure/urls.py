from django.urls import path

from curation.erasure import api as calls
from curation.erasure import views

pages = [
    path("erase/", views.index, name="index"),
    path("erase/confirm/", views.confirm, name="confirm"),
]
api = [path("erasures", calls.Erasures.as_view(), name="erasures")]
