from django.db import connection

from curation.models import Dataset


def take_turn(dataset: Dataset) -> None:
    """Make those who add to or erase from a dataset queue, until the transaction ends.

    On SQLite the transaction already does.
    """
    if connection.features.has_select_for_update:
        list(Dataset.objects.select_for_update(no_key=True).filter(pk=dataset.pk).values("pk"))
