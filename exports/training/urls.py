from django.urls import path

from exports.training import api as calls
from exports.training import views

pages = [
    path("training/", views.index, name="index"),
    path("training/compare/", views.compare, name="compare"),
    path("training/leaderboard/<str:name>/", views.leaderboard, name="leaderboard"),
    path("training/new/<str:name>/", views.start, name="start"),
    path("training/<id:run_id>/", views.detail, name="run"),
    path("training/<id:run_id>/report/", views.report, name="report"),
    path("training/<id:run_id>/try/", views.try_filter, name="try"),
    path("training/<id:run_id>/try/<id:job_id>/", views.tried, name="tried"),
    path("training/<id:run_id>/files/<str:file>", views.download, name="file"),
    path("training/<id:run_id>/cancel/", views.cancel, name="cancel"),
    path("training/<id:run_id>/retry/", views.retry, name="retry"),
    path("training/<id:run_id>/delete/", views.delete, name="delete"),
    path("training/<id:run_id>/score/", views.score, name="score"),
]
api = [
    path("runs", calls.Runs.as_view(), name="runs"),
    path("runs/<id:run_id>", calls.OneRun.as_view(), name="run"),
    path("runs/<id:run_id>/cancel", calls.CancelRun.as_view(), name="cancel"),
    path("runs/<id:run_id>/retry", calls.RetryRun.as_view(), name="retry"),
    path("runs/<id:run_id>/tries", calls.Tries.as_view(), name="tries"),
    path("runs/<id:run_id>/tries/<id:job_id>", calls.OneTry.as_view(), name="try"),
    path("runs/<id:run_id>/files/<str:file>", calls.RunFile.as_view(), name="file"),
]
