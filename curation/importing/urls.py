from django.urls import URLPattern, path

from curation.images.api import ImageView

pages: list[URLPattern] = []
api = [path("images/<sha256>", ImageView.as_view(), name="image")]
