from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class CurationConfig(AppConfig):
    name = "curation"
    label = "curation"

    def ready(self) -> None:
        # The apps above this one register their import and erasure handlers there.
        autodiscover_modules("handlers")
