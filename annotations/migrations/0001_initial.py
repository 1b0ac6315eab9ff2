import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('curation', '0001_initial'),
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Score',
            fields=[
                ('image', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='score', serialize=False, to='curation.image')),
                ('probability', models.FloatField(null=True)),
                ('risks', models.JSONField(default=list)),
                ('unreadable', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(choices=[('imported', 'imported as reviewed'), ('reviewed', 'reviewed'), ('amended', 'amended'), ('excluded', 'excluded'), ('sent_back', 'sent back for correction'), ('corrected', 'corrected'), ('flagged', 'flagged for an admin'), ('answered', 'flag answered'), ('voted', 'voted')], max_length=12)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('old', models.JSONField(default=dict)),
                ('new', models.JSONField(default=dict)),
                ('reason', models.TextField(blank=True)),
                ('link', models.CharField(blank=True, max_length=300)),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='curation.record')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('agent', models.CharField(choices=[('utility', 'Utility'), ('privacy', 'Privacy')], max_length=10)),
                ('model', models.CharField(max_length=200)),
                ('prompt_version', models.CharField(blank=True, max_length=40)),
                ('raw_reply', models.TextField(blank=True)),
                ('content', models.JSONField(null=True)),
                ('failure', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='proposals', to='curation.record')),
            ],
        ),
        migrations.CreateModel(
            name='ProposalRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cancelled', models.BooleanField(default=False)),
                ('limit', models.PositiveIntegerField(null=True)),
                ('retry_failed', models.BooleanField(default=False)),
                ('concurrency', models.PositiveSmallIntegerField()),
                ('per_minute', models.PositiveIntegerField(null=True)),
                ('budget', models.FloatField(null=True)),
                ('input_price', models.FloatField(null=True)),
                ('output_price', models.FloatField(null=True)),
                ('host', models.CharField(max_length=300)),
                ('model', models.CharField(max_length=200)),
                ('prompts', models.JSONField()),
                ('dialect', models.JSONField(default=dict)),
                ('setbacks', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField()),
                ('calls', models.PositiveIntegerField(default=0)),
                ('input_tokens', models.BigIntegerField(default=0)),
                ('output_tokens', models.BigIntegerField(default=0)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='proposal_runs', to='curation.dataset')),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='jobs.job')),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='curation.source')),
            ],
        ),
        migrations.CreateModel(
            name='Reply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('agent', models.CharField(choices=[('utility', 'Utility'), ('privacy', 'Privacy')], max_length=10)),
                ('model', models.CharField(max_length=200)),
                ('prompt_version', models.CharField(max_length=40)),
                ('body', models.TextField()),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('proposal', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='annotations.proposal')),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='llm_replies', to='curation.record')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='annotations.proposalrun')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('record', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='review', serialize=False, to='curation.record')),
                ('question', models.TextField(blank=True)),
                ('answers', models.JSONField(default=list)),
                ('question_confirmed', models.TextField(blank=True)),
                ('excluded_for', models.CharField(blank=True, choices=[('corrupt_image', 'Corrupt image'), ('ambiguous_answer', 'Ambiguous answer'), ('unclear_subject', 'Unclear subject'), ('unsuitable_content', 'Unsuitable content'), ('minor', 'Appears to be about a minor')], max_length=30)),
                ('version', models.PositiveIntegerField(default=1)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reviewer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ScoredConcept',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(db_index=True)),
                ('sign', models.SmallIntegerField(null=True)),
                ('detected', models.BooleanField()),
                ('score', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='concepts', to='annotations.score')),
            ],
        ),
        migrations.CreateModel(
            name='Scoring',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200)),
                ('encoder', models.CharField(max_length=300)),
                ('classifier', models.JSONField(null=True)),
                ('thresholds', models.JSONField(null=True)),
                ('queue_order', models.CharField(choices=[('import', 'In the order of import'), ('private', 'Likeliest private first'), ('uncertain', 'Least certain first')], default='import', max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scorings', to='curation.dataset')),
            ],
        ),
        migrations.AddField(
            model_name='score',
            name='scoring',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scores', to='annotations.scoring'),
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('first', 'First'), ('correction', 'Correction')], default='first', max_length=10)),
                ('state', models.CharField(choices=[('open', 'Open'), ('flagged', 'Flagged'), ('done', 'Done')], default='open', max_length=10)),
                ('priority', models.IntegerField(default=0)),
                ('proposed', models.BooleanField(db_default=False, default=False)),
                ('note', models.TextField(blank=True, db_default='', default='')),
                ('lease_until', models.DateTimeField(null=True)),
                ('preloaded', models.BooleanField(db_default=False, default=False)),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='curation.dataset')),
                ('holder', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='curation.record')),
                ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='curation.source')),
            ],
        ),
        migrations.CreateModel(
            name='Claim',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('first', 'First'), ('correction', 'Correction'), ('check', 'Check'), ('amendment', 'Amendment'), ('flag', 'Flag')], max_length=10)),
                ('version', models.PositiveIntegerField(default=0)),
                ('started_at', models.DateTimeField(null=True)),
                ('outcome', models.CharField(choices=[('open', 'Open'), ('submitted', 'Submitted'), ('excluded', 'Excluded'), ('flagged', 'Flagged'), ('skipped', 'Skipped'), ('dropped', 'Dropped')], default='open', max_length=10)),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('seconds', models.FloatField(null=True)),
                ('hidden', models.BooleanField(default=False)),
                ('verdicts', models.JSONField(null=True)),
                ('planted', models.JSONField(null=True)),
                ('caught', models.BooleanField(null=True)),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='curation.dataset')),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='claims', to='curation.record')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('privacy_proposal', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotations.proposal')),
                ('utility_proposal', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotations.proposal')),
                ('task', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='claims', to='annotations.task')),
            ],
        ),
        migrations.CreateModel(
            name='Vote',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('private', models.BooleanField()),
                ('record', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='votes', to='curation.record')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('attribute', models.CharField(choices=[('location', 'location'), ('income', 'income'), ('sex', 'sex'), ('interests', 'interests')], max_length=10)),
                ('data', models.JSONField()),
                ('state', models.CharField(max_length=10)),
                ('value', models.TextField(blank=True)),
                ('certainty', models.PositiveSmallIntegerField(default=0)),
                ('inherited', models.BooleanField(default=False)),
                ('breaks', models.JSONField(default=list)),
                ('awaits_correction', models.BooleanField(default=False)),
                ('record', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='curation.record')),
                ('written_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('record', 'attribute'), name='one_label_per_attribute'), models.CheckConstraint(condition=models.Q(('state__in', ['uncertain', 'concrete'])), name='label_is_not_empty')],
            },
        ),
        migrations.CreateModel(
            name='RunItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('failed', 'Failed')], default='open', max_length=10)),
                ('proposed', models.BooleanField(default=False)),
                ('questioned', models.BooleanField(default=False)),
                ('failure', models.CharField(blank=True, max_length=300)),
                ('setbacks', models.PositiveSmallIntegerField(default=0)),
                ('holder', models.UUIDField(db_index=True, null=True)),
                ('lease_until', models.DateTimeField(null=True)),
                ('record', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='run_items', to='curation.record')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotations.proposalrun')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('run', 'record'), name='one_item_per_run'), models.UniqueConstraint(condition=models.Q(('holder__isnull', False)), fields=('record',), name='one_asker_per_record')],
            },
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['dataset', 'state', 'priority', '-proposed', 'id'], name='annotations_dataset_01333a_idx'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['source', 'state', 'priority', '-proposed', 'id'], name='annotations_source__bad18e_idx'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['open', 'flagged'])), fields=('record',), name='one_open_task_per_record'),
        ),
        migrations.AddIndex(
            model_name='claim',
            index=models.Index(fields=['dataset', 'user', 'outcome', 'id'], name='annotations_dataset_bba4b8_idx'),
        ),
        migrations.AddConstraint(
            model_name='vote',
            constraint=models.UniqueConstraint(fields=('record', 'user'), name='one_vote_each'),
        ),
    ]
