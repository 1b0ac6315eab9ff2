from django.db import models

from curation.models import Record


class SearchText(models.Model):
    """A record's words, folded here because SQLite and PostgreSQL would each fold differently."""

    record = models.OneToOneField(
        Record, models.CASCADE, primary_key=True, related_name="search_text"
    )
    text = models.TextField()

    def __str__(self) -> str:
        return f"words of record {self.record_id}"
