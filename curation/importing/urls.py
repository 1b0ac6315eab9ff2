from django.urls import path

from curation.images.api import ImageView
from curation.importing import api as calls
from curation.importing import views
from curation.importing.batches import RecordBatch

pages = [
    path("import/", views.index, name="index"),
    path("import/<id:upload_id>/", views.upload, name="upload"),
    path("sources/", views.sources, name="sources"),
    path("sources/<id:source_id>/", views.source, name="source"),
    path("duplicates/", views.duplicates, name="duplicates"),
]
api = [
    path("imports", calls.Uploads.as_view(), name="uploads"),
    path("imports/<id:upload_id>", calls.OneUpload.as_view(), name="upload"),
    path("imports/<id:upload_id>/preview", calls.UploadPreview.as_view(), name="preview"),
    path("imports/<id:upload_id>/confirm", calls.UploadConfirmation.as_view(), name="confirm"),
    path("records/batch", RecordBatch.as_view(), name="batch"),
    path("sources", calls.Sources.as_view(), name="sources"),
    path("sources/<id:source_id>", calls.OneSource.as_view(), name="source"),
    path("duplicates", calls.Duplicates.as_view(), name="duplicates"),
    path("images/<str:sha256>", ImageView.as_view(), name="image"),
]
