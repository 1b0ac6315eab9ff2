from django.urls import path

from annotations.independent import api as calls
from annotations.independent import views

pages = [
    path("agreement/", views.agreement, name="agreement"),
    path("agreement/settings/", views.change_reviews, name="settings"),
    path("disagreements/", views.disagreement_list, name="disagreements"),
    path("disagreements/<id:disagreement>/", views.side_by_side, name="disagreement"),
]
api = [
    path("agreement", calls.Agreement.as_view(), name="agreement"),
    path("disagreements", calls.Disagreements.as_view(), name="disagreements"),
    path("disagreements/<id:disagreement>", calls.OneDisagreement.as_view(), name="disagreement"),
]
