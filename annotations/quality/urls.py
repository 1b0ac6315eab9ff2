from django.urls import path

from annotations.quality import api as calls
from annotations.quality import views

pages = [path("quality/", views.index, name="index")]
api = [
    path("quality", calls.Figures.as_view(), name="figures"),
    path("quality/shares", calls.Shares.as_view(), name="shares"),
]
