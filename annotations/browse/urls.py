from django.urls import path

from annotations.browse import api as calls
from annotations.browse import views

pages = [
    path("records/", views.records, name="records"),
    path("records/count/", views.count, name="count"),
    path("records/<id:record_id>/", views.record, name="record"),
]
api = [
    path("records", calls.Records.as_view(), name="records"),
    path("records/count", calls.RecordCount.as_view(), name="count"),
    path("records/<id:record_id>", calls.OneRecord.as_view(), name="record"),
]
