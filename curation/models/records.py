from django.db import models
from django.utils import timezone

from curation.models.datasets import Dataset


class Source(models.Model):
    """Where records come from: Reddit, TextVQA, a lab's own folder."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=100)
    # People's own posts, which a public release must not carry.
    is_reddit = models.BooleanField(default=False)
    # Its records are already public, so a public release need not coarsen them. Never Reddit's.
    is_public = models.BooleanField(default=False)
    # The approval or ethics reference under which Reddit data is collected.
    basis = models.TextField(blank=True)
    licence = models.CharField(max_length=300, blank=True)
    allow_remote_llm = models.BooleanField(default=False)
    # How many private/public labels its last import left out because their image was not found.
    private_missing_images = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="one_source_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class Image(models.Model):
    """A picture, stored upright and without metadata."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="images")
    # Of the file as it first arrived, which is what a public release names it by.
    sha256 = models.CharField(max_length=64)
    # Of the stored copy.
    stored_sha256 = models.CharField(max_length=64)
    extension = models.CharField(max_length=4)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # See `curation.images.likeness`. `compared` is set once its near-duplicates were looked for.
    fingerprint = models.CharField(max_length=64, blank=True)
    compared = models.BooleanField(default=False)
    # Near-duplicates share a value: the lowest sha256 among them. Blank if it has none.
    duplicate_group = models.CharField(max_length=64, blank=True)
    # Scoring found a high-risk concept in it, so it opens blurred.
    high_risk = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "sha256"], name="one_image_per_content")
        ]

    def __str__(self) -> str:
        return self.sha256

    @property
    def path(self) -> str:
        """Its name in the file store."""
        return f"images/{self.dataset_id}/{self.sha256[:2]}/{self.sha256}.{self.extension}"


class Record(models.Model):
    """One image with its source text, as imported. What people decide is in `annotations`."""

    class Origin(models.TextChoices):
        FILE = "file"
        CRAWL = "crawl"
        DUMP = "dump"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="records")
    source = models.ForeignKey(Source, models.PROTECT, related_name="records")
    # What commands and the API call its source id; here `source_id` is the foreign key above.
    external_id = models.CharField(max_length=255)
    # The ids that it had before, or that its row has too. An erasure finds it by these as well.
    other_ids = models.JSONField(default=list)
    image = models.ForeignKey(Image, models.PROTECT, related_name="records")

    caption = models.TextField(blank=True)
    body = models.TextField(blank=True)
    # The author's own comments on the post, as a list of texts.
    comments = models.JSONField(default=list)
    # Reddit's ids of those comments, by which a recheck learns that one was deleted.
    comment_ids = models.JSONField(default=list)
    # True for a post, even where its author's name is unknown or was left out of a release.
    has_author = models.BooleanField(default=False)
    # See `curation.identity`. Never shown, listed or exported.
    author_hash = models.CharField(max_length=64, blank=True)
    # Shared by the images of one gallery.
    post_id = models.CharField(max_length=255, blank=True)
    subreddit = models.CharField(max_length=100, blank=True)
    permalink = models.TextField(blank=True)

    # The source's own utility task, if it has one.
    question = models.TextField(blank=True)
    answers = models.JSONField(default=list)
    # The source's own private/public label, and the side of its official split.
    private = models.BooleanField(null=True)
    private_side = models.CharField(max_length=10, blank=True)
    # The `group` that it had in the release that it was imported from.
    imported_group = models.CharField(max_length=64, blank=True)
    # The source's other fields. Never in a public release or a prompt.
    metadata = models.JSONField(default=dict)

    origin = models.CharField(max_length=5, choices=Origin, default=Origin.FILE)
    # Where it stood in its file, such as "val_v1.0.json, item 3".
    provenance = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "external_id"], name="one_record_per_id")
        ]

    def __str__(self) -> str:
        return self.external_id


class Tombstone(models.Model):
    """Keeps something that was erased from being imported again. Holds only a keyed hash."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tombstones")
    digest = models.CharField(max_length=64)
    erased_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "digest"], name="one_tombstone")]

    def __str__(self) -> str:
        return self.digest
