"""The search's folding is copied here, so that this migration never changes."""

import re
from unicodedata import normalize

from django.db import migrations

BATCH = 500
TEXTS = ("external_id", "caption", "body", "question", "review__question")
LOOKALIKES = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ`´", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", "")
)


def folded(text):
    text = normalize("NFKD", normalize("NFKD", text.translate(LOOKALIKES)).casefold())
    text = " ".join(text.translate(LOOKALIKES).split())
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", text))


def search_texts(records):
    lines = {}
    rows = records.values_list("pk", "labels__value", "subreddit", "comments", *TEXTS)
    for pk, label, subreddit, comments, *texts in rows:
        is_community = subreddit and not re.match(r"(?i)/?(r/)?u(_|/|ser/)", subreddit)
        place = f"/r/{subreddit}" if is_community else ""
        lines.setdefault(pk, [*texts, *comments, place]).append(label)
    return {
        pk: "\n".join(folded(line) for line in dict.fromkeys(found) if line)
        for pk, found in lines.items()
    }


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
