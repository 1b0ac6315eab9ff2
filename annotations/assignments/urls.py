from django.urls import path

from annotations.assignments import api as calls
from annotations.assignments import views

pages = [
    path("assignments/", views.index, name="index"),
    path("assignments/<id:user_id>/", views.person, name="person"),
]
api = [
    path("assignments", calls.Assignments.as_view(), name="assignments"),
    path("assignments/share", calls.Share.as_view(), name="share"),
    path("assignments/<id:user_id>", calls.Person.as_view(), name="person"),
    path("forecast", calls.Forecast.as_view(), name="forecast"),
]
