from django.urls import path

from annotations.schemes import api as calls
from annotations.schemes import editing, views

pages = [
    path("guidelines/", views.guidelines_page, name="guidelines"),
    path("scheme/", editing.edit, name="edit"),
    path("scheme/<id:number>/", views.version_page, name="version"),
    path("scheme/<id:number>/scheme.toml", views.download, name="download"),
]
api = [
    path("scheme", calls.CurrentScheme.as_view(), name="scheme"),
    path("scheme/versions", calls.Versions.as_view(), name="versions"),
    path("scheme/versions/<id:number>", calls.OneVersion.as_view(), name="version"),
]
