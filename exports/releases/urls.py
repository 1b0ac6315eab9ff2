from django.urls import path

from exports.releases import api as calls
from exports.releases import views

pages = [
    path("releases/", views.index, name="index"),
    path("releases/<str:name>/", views.detail, name="detail"),
    path("releases/<str:name>/download/", views.download, name="download"),
    path("releases/<str:name>/splits/", views.download, {"splits_only": True}, name="splits"),
    path("releases/<str:name>/compare/", views.compare, name="compare"),
    path("releases/<str:name>/publish/", views.publish, name="publish"),
    path("releases/<str:name>/delete/", views.delete, name="delete"),
]
api = [
    path("releases", calls.Releases.as_view(), name="releases"),
    path("releases/<str:name>", calls.OneRelease.as_view(), name="release"),
    path("releases/<str:name>/download", calls.Download.as_view(), name="download"),
    path("releases/<str:name>/splits", calls.DownloadSplits.as_view(), name="splits"),
    path("releases/<str:name>/compare", calls.Compare.as_view(), name="compare"),
]
