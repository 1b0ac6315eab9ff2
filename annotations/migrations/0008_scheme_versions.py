import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0007_proposal_score'),
        ('curation', '0005_unused_and_waiting_uploads'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='change',
            name='scheme_version',
            field=models.PositiveIntegerField(default=1, null=True),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name='review',
            name='set_aside',
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name='change',
            name='action',
            field=models.CharField(choices=[('imported', 'imported as reviewed'), ('reviewed', 'reviewed'), ('amended', 'amended'), ('excluded', 'excluded'), ('sent_back', 'sent back for correction'), ('corrected', 'corrected'), ('kept', 'kept what an audit rejected'), ('flagged', 'flagged for an admin'), ('answered', 'flag answered'), ('voted', 'voted'), ('assessed', 'assessed under a changed scheme'), ('carried', 'carried into a new scheme')], max_length=12),
        ),
        migrations.AlterField(
            model_name='claim',
            name='kind',
            field=models.CharField(choices=[('first', 'First'), ('correction', 'Correction'), ('addition', 'Addition'), ('check', 'Check'), ('amendment', 'Amendment'), ('flag', 'Flag')], max_length=10),
        ),
        migrations.AlterField(
            model_name='task',
            name='kind',
            field=models.CharField(choices=[('first', 'First'), ('correction', 'Correction'), ('addition', 'Addition')], default='first', max_length=10),
        ),
        migrations.CreateModel(
            name='SchemeReading',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='curation.dataset')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('dataset', 'user'), name='one_reading_each')],
            },
        ),
        migrations.CreateModel(
            name='SchemeVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('scheme_json', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('changes', models.JSONField(default=list)),
                ('renames', models.JSONField(default=dict)),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='curation.dataset')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('dataset', 'number'), name='one_scheme_per_version')],
            },
        ),
    ]
