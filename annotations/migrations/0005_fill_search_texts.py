from django.db import migrations

from annotations.browse.search import search_texts

BATCH = 500


def fill(apps, schema_editor):
    records = apps.get_model("curation", "Record").objects
    SearchText = apps.get_model("annotations", "SearchText")
    ids = list(records.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        texts = search_texts(records.filter(pk__in=ids[start : start + BATCH]))
        SearchText.objects.bulk_create(SearchText(pk, text) for pk, text in texts.items())


class Migration(migrations.Migration):
    dependencies = [("annotations", "0004_search_texts_and_researchers_scorings")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
