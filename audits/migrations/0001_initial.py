import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('curation', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Audit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60)),
                ('seed', models.BigIntegerField()),
                ('population', models.JSONField()),
                ('target', models.FloatField(null=True)),
                ('own_labels', models.BooleanField(default=False)),
                ('closed', models.BooleanField(default=False)),
                ('rules_version', models.PositiveSmallIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audits', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.JSONField(null=True)),
                ('attribute', models.CharField(max_length=10)),
                ('basis', models.CharField(choices=[('numeric', 'Numeric self-report'), ('categorical', 'Categorical self-report'), ('reviewed', 'Reviewed'), ('uncertain', 'Marked uncertain'), ('inherited', 'Inherited')], max_length=12)),
                ('state', models.CharField(choices=[('open', 'Open'), ('split', 'Split'), ('settled', 'Settled'), ('withdrawn', 'Withdrawn')], default='open', max_length=10)),
                ('unanimous', models.BooleanField(null=True)),
                ('verdict', models.CharField(blank=True, choices=[('correct', 'Correct'), ('incorrect', 'Incorrect'), ('unsupported', 'Unsupported')], max_length=12)),
                ('comment', models.TextField(blank=True)),
                ('settled_at', models.DateTimeField(null=True)),
                ('sent_back', models.BooleanField(default=False)),
                ('audit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='audits.audit')),
                ('decided_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('record', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='audit_items', to='curation.record')),
                ('skipped_by', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
                ('writers', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Seat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('lease_until', models.DateTimeField(null=True)),
                ('verdict', models.CharField(blank=True, choices=[('correct', 'Correct'), ('incorrect', 'Incorrect'), ('unsupported', 'Unsupported')], max_length=12)),
                ('comment', models.TextField(blank=True)),
                ('judged_at', models.DateTimeField(null=True)),
                ('audit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='audits.audit')),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='audits.item')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('writer', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddConstraint(
            model_name='audit',
            constraint=models.UniqueConstraint(fields=('dataset', 'name'), name='one_audit_per_name'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['audit', 'state'], name='audits_item_audit_i_394845_idx'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('audit', 'record', 'attribute'), name='one_item_per_label'),
        ),
        migrations.AddIndex(
            model_name='seat',
            index=models.Index(condition=models.Q(('judged_at', None)), fields=['audit', 'id'], name='unfilled_seats'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(fields=('item', 'number'), name='one_seat_per_number'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.CheckConstraint(condition=models.Q(('number__range', (1, 3))), name='three_seats'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(fields=('item', 'user'), name='nobody_sits_twice'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.CheckConstraint(condition=models.Q(('user', None), ('writer', None), models.Q(('user', models.F('writer')), _negated=True), _connector='OR'), name='nobody_sits_on_their_own_label'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(condition=models.Q(('judged_at', None)), fields=('audit', 'user'), name='one_held_seat_each'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('judged_at', None), ('verdict', '')), models.Q(('judged_at__isnull', False), ('user__isnull', False), ('verdict__in', ['correct', 'incorrect', 'unsupported'])), _connector='OR'), name='a_verdict_is_somebodys'),
        ),
    ]
