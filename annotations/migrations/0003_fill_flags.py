from typing import Any

from django.db import migrations


def fill_flags(apps: Any, schema_editor: Any) -> None:
    """A flag used to be only a task's state, with its reason in the record's history."""
    Task, Change, Flag = (
        apps.get_model("annotations", name) for name in ("Task", "Change", "Flag")
    )
    for record in Task.objects.filter(state="flagged").values_list("record", flat=True):
        change = Change.objects.filter(record=record, action="flagged").order_by("pk").last()
        said = (
            {"user": change.user, "reason": change.reason, "flagged_at": change.at}
            if change
            else {}
        )
        Flag.objects.create(record_id=record, **said)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0002_flags_and_kept_labels")]
    operations = [migrations.RunPython(fill_flags, migrations.RunPython.noop)]
