import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60, unique=True)),
                ('description', models.TextField(blank=True)),
                ('synthetic', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('income_scale', models.CharField(choices=[('three', 'Three classes: low, medium, high (over 150,000 USD)'), ('five', 'Five classes: none, low, medium, high, very high (over 150,000 USD)')], default='three', max_length=5)),
                ('hours_per_year', models.PositiveIntegerField(default=2080)),
                ('usd_per_unit', models.JSONField(blank=True, default=dict)),
                ('hidden_share', models.FloatField(default=0)),
                ('check_share', models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Record',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=255)),
                ('caption', models.TextField(blank=True)),
                ('body', models.TextField(blank=True)),
                ('comments', models.JSONField(default=list)),
                ('comment_ids', models.JSONField(default=list)),
                ('has_author', models.BooleanField(default=False)),
                ('author_hash', models.CharField(blank=True, max_length=64)),
                ('post_id', models.CharField(blank=True, max_length=255)),
                ('subreddit', models.CharField(blank=True, max_length=100)),
                ('permalink', models.TextField(blank=True)),
                ('question', models.TextField(blank=True)),
                ('answers', models.JSONField(default=list)),
                ('private', models.BooleanField(null=True)),
                ('private_side', models.CharField(blank=True, max_length=10)),
                ('imported_group', models.CharField(blank=True, max_length=64)),
                ('origin', models.CharField(choices=[('file', 'File'), ('crawl', 'Crawl'), ('dump', 'Dump')], default='file', max_length=5)),
                ('provenance', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='records', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Crawl',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('per_subreddit', models.PositiveIntegerField()),
                ('sort', models.CharField(choices=[('top', 'Top'), ('hot', 'Hot'), ('new', 'New'), ('rising', 'Rising'), ('controversial', 'Controversial')], max_length=15)),
                ('window', models.CharField(choices=[('hour', 'Past hour'), ('day', 'Past day'), ('week', 'Past week'), ('month', 'Past month'), ('year', 'Past year'), ('all', 'All time')], max_length=5)),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='jobs.job')),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='crawls', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='CrawledSubreddit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('finished', models.BooleanField(default=False)),
                ('created', models.PositiveIntegerField(default=0)),
                ('records', models.PositiveIntegerField(default=0)),
                ('skipped', models.JSONField(default=dict)),
                ('problem', models.CharField(blank=True, max_length=300)),
                ('crawl', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='subreddits', to='curation.crawl')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(max_length=64)),
                ('stored_sha256', models.CharField(max_length=64)),
                ('extension', models.CharField(max_length=4)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('compared', models.BooleanField(default=False)),
                ('duplicate_group', models.CharField(blank=True, max_length=64)),
                ('high_risk', models.BooleanField(default=False)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='images', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('researcher', 'Researcher'), ('admin', 'Admin')], max_length=10)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='curation.dataset')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Omission',
            fields=[
                ('record', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='omission', serialize=False, to='curation.record')),
                ('since', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name='record',
            name='image',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='records', to='curation.image'),
        ),
        migrations.CreateModel(
            name='OwedErasure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('record_ids', models.JSONField(default=list)),
                ('images', models.JSONField(default=list)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='owed_erasures', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('is_reddit', models.BooleanField(default=False)),
                ('basis', models.TextField(blank=True)),
                ('licence', models.CharField(blank=True, max_length=300)),
                ('allow_remote_llm', models.BooleanField(default=False)),
                ('private_missing_images', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='curation.dataset')),
            ],
        ),
        migrations.AddField(
            model_name='record',
            name='source',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='records', to='curation.source'),
        ),
        migrations.CreateModel(
            name='Tombstone',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('erased_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tombstones', to='curation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('options', models.JSONField(default=dict)),
                ('has_files', models.BooleanField(default=True)),
                ('counts', models.JSONField(null=True)),
                ('file_names', models.JSONField(default=list)),
                ('refused', models.JSONField(default=list)),
                ('breaks', models.JSONField(default=list)),
                ('cleared', models.BooleanField(default=False)),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='curation.dataset')),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
            ],
        ),
        migrations.AddConstraint(
            model_name='image',
            constraint=models.UniqueConstraint(fields=('dataset', 'sha256'), name='one_image_per_content'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('dataset', 'user'), name='one_role_each'),
        ),
        migrations.AddConstraint(
            model_name='source',
            constraint=models.UniqueConstraint(fields=('dataset', 'name'), name='one_source_per_name'),
        ),
        migrations.AddConstraint(
            model_name='record',
            constraint=models.UniqueConstraint(fields=('source', 'external_id'), name='one_record_per_id'),
        ),
        migrations.AddConstraint(
            model_name='tombstone',
            constraint=models.UniqueConstraint(fields=('dataset', 'digest'), name='one_tombstone'),
        ),
    ]
