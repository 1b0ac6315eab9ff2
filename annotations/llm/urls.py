from django.urls import path

from annotations.llm import api as calls
from annotations.llm import views
from annotations.own_models.api import ProposalBatch
from annotations.own_models.views import upload

_RUN = "proposals/runs/<id:run_id>"

pages = [
    path("proposals/", views.index, name="index"),
    path("proposals/upload/", upload, name="upload"),
    path("proposals/estimate/", views.estimate, name="estimate"),
    path("proposals/prompts/<str:agent>/", views.prompt, name="prompt"),
    path(f"{_RUN}/", views.run, name="run"),
    path(f"{_RUN}/pause/", views.pause, name="pause"),
    path(f"{_RUN}/resume/", views.resume, name="resume"),
    path(f"{_RUN}/cancel/", views.cancel, name="cancel"),
]
api = [
    path("proposals", calls.Proposals.as_view(), name="proposals"),
    path("proposals/batch", ProposalBatch.as_view(), name="batch"),
    path("proposals/estimate", calls.Estimate.as_view(), name="estimate"),
    path("proposals/prompts/<str:agent>", calls.Prompt.as_view(), name="prompt"),
    path("proposals/runs", calls.Runs.as_view(), name="runs"),
    path(_RUN, calls.Run.as_view(), name="run"),
    path(f"{_RUN}/failures", calls.Failures.as_view(), name="failures"),
    path(f"{_RUN}/pause", calls.Pause.as_view(), name="pause"),
    path(f"{_RUN}/resume", calls.Resume.as_view(), name="resume"),
    path(f"{_RUN}/cancel", calls.Cancel.as_view(), name="cancel"),
]
