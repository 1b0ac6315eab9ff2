from django.db import migrations, models

# The files in which each VQA dataset is published. A source's name alone proves nothing, as any
# file can state it, so every record must have come from one of these or from a Parquet copy.
PUBLISHED_FILES = {
    "DocVQA": r"(train|val)_v1\.0",
    "InfographicVQA": r"infographics?VQA_(train|val)_v1\.0",
    "ST-VQA": r"train_task_[123]",
    "TextVQA": r"TextVQA_0\.5",
    "VQAv2": r"v2_OpenEnded_mscoco_",
    "VizWiz": r"(train|val)",
}


def mark_published_datasets(apps, schema_editor):
    sources = apps.get_model("curation", "Source").objects
    for source in sources.filter(name__in=PUBLISHED_FILES, is_reddit=False):
        published = models.Q(
            provenance__iregex=rf"(^|/){PUBLISHED_FILES[source.name]}[^/]*\.json, |\.parquet, ",
            external_id__regex=r"^VizWiz_" if source.name == "VizWiz" else r"^[0-9]+$",
            caption="",
            has_author=False,
        )
        if source.records.exists() and not source.records.exclude(published).exists():
            sources.filter(pk=source.pk).update(is_public=True)


class Migration(migrations.Migration):
    dependencies = [("curation", "0001_initial")]

    operations = [
        migrations.AddField("source", "is_public", models.BooleanField(default=False)),
        migrations.RunPython(mark_published_datasets, migrations.RunPython.noop),
    ]
