from django.urls import path

from annotations.recall import api as calls
from annotations.recall import views

pages = [path("records/recall/", views.confirm, name="confirm")]
api = [path("recall", calls.Recall.as_view(), name="recall")]
