from django.urls import URLPattern, path

from pairveil.overview import jobs

pages = [
    path("jobs/", jobs.index, name="jobs"),
    path("jobs/<id:job_id>/", jobs.progress, name="job"),
    path("jobs/<id:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<id:job_id>/retry/", jobs.retry, name="retry-job"),
]
api: list[URLPattern] = []
