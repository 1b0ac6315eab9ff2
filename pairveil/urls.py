from importlib import import_module

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from pairveil.site.overview import api
from pairveil.site.overview.views import home, site

# A namespace, and the package whose `urls` module lists its `pages` and its `api` calls.
AREAS = {
    # Addresses are tried in this order, and these are asked for most.
    "review": "annotations.review",
    "overview": "pairveil.site.overview",
    "frames": "pairveil.site.frames",
    "ledger": "pairveil.site.ledger",
    "people": "curation.people",
    "imports": "curation.importing",
    "reddit": "curation.reddit",
    "erasure": "curation.erasure",
    "browse": "annotations.browse",
    "proposals": "annotations.llm",
    "recall": "annotations.recall",
    "cases": "annotations.cases",
    "schemes": "annotations.schemes",
    "quality": "annotations.quality",
    "independent": "annotations.independent",
    "qualification": "annotations.qualification",
    "assignments": "annotations.assignments",
    "scoring": "annotations.scoring",
    "audits": "audits",
    "releases": "exports.releases",
    "training": "exports.training",
}

urlpatterns: list[URLPattern | URLResolver] = [
    path("", site.start, name="start"),
    path("healthz", site.health, name="health"),
    path("readyz", site.readiness, name="readiness"),
    path("datasets/", site.datasets, name="datasets"),
    path("api/v1/datasets/", api.Datasets.as_view(), name="datasets-api"),
    path("api/v1/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("", include("pairveil.core.accounts.urls")),
    path("d/<str:dataset>/", home.home, name="home"),
]
for _name, _package in AREAS.items():
    _urls = import_module(f"{_package}.urls")
    urlpatterns += [
        path("d/<str:dataset>/", include((_urls.pages, _name))),
        path("api/v1/datasets/<str:dataset>/", include((_urls.api, f"{_name}-api"))),
    ]

handler400 = "pairveil.core.error_pages.bad_request"
handler403 = "pairveil.core.error_pages.forbidden"
handler404 = "pairveil.core.error_pages.not_found"
handler500 = "pairveil.core.error_pages.server_error"
