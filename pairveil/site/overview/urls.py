from django.urls import path

from pairveil.site.overview import api as calls
from pairveil.site.overview.views import dataset_settings, jobs, reports

pages = [
    path("statistics/", reports.statistics, name="statistics"),
    path("settings/", dataset_settings.edit, name="settings"),
    path("access-log/", reports.access_log, name="access-log"),
    path("jobs/", jobs.index, name="jobs"),
    path("jobs/<id:job_id>/", jobs.progress, name="job"),
    path("jobs/<id:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<id:job_id>/retry/", jobs.retry, name="retry-job"),
]
api = [
    path("statistics", calls.Statistics.as_view(), name="statistics"),
    path("settings", calls.Settings.as_view(), name="settings"),
    path("access-log", calls.AccessLog.as_view(), name="access-log"),
    path("jobs", calls.Jobs.as_view(), name="jobs"),
    path("jobs/<id:job_id>", calls.OneJob.as_view(), name="job"),
    path("jobs/<id:job_id>/cancel", calls.CancelJob.as_view(), name="cancel-job"),
    path("jobs/<id:job_id>/retry", calls.RetryJob.as_view(), name="retry-job"),
]
