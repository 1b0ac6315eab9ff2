from django.urls import path

from curation.people import api as calls
from curation.people import views

pages = [
    path("people/", views.index, name="index"),
    path("people/<id:user_id>/", views.change, name="change"),
]
api = [
    path("people", calls.People.as_view(), name="people"),
    path("people/<id:user_id>", calls.Person.as_view(), name="person"),
    path("people/<id:user_id>/link", calls.PasswordLink.as_view(), name="link"),
]
