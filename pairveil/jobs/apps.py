from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "pairveil.jobs"
    label = "jobs"
