from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    """A row's id in an address. Longer numbers would overflow the database's integers."""

    regex = "[0-9]{1,18}"


register_converter(IdConverter, "id")


class CoreConfig(AppConfig):
    name = "pairveil.core"
