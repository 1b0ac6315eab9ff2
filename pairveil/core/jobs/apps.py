from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "pairveil.core.jobs"
    label = "jobs"
