from django.urls import path

from annotations.qualification import api as calls
from annotations.qualification import views

pages = [
    path("practice/", views.index, name="index"),
    path("practice/answers/", views.answers, name="answers"),
    path("practice/records/<id:record_id>/", views.mark, name="mark"),
    path("practice/people/<id:user_id>/", views.decide, name="decide"),
]
api = [
    path("practice", calls.Practice.as_view(), name="practice"),
    path("practice/records/<id:record_id>", calls.Mark.as_view(), name="mark"),
    path("practice/people/<id:user_id>", calls.Decide.as_view(), name="decide"),
]
