from django.conf import settings
from django.db import connection, models
from django.utils import timezone

from modeling.schema.scheme import Scheme, stored_scheme


class Dataset(models.Model):
    """One benchmark, with its own people, records and rules."""

    class IncomeScale(models.TextChoices):
        THREE = "three", "Three classes: low, medium, high (over 150,000 USD)"
        FIVE = "five", "Five classes: none, low, medium, high, very high (over 150,000 USD)"

    name = models.CharField(max_length=60, unique=True)
    description = models.TextField(blank=True)
    synthetic = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    # Blank for the paper's. Text, since PostgreSQL's JSON would reorder the attributes.
    scheme_json = models.TextField(blank=True, default="", db_default="")
    scheme_version = models.PositiveIntegerField(default=1, db_default=1)

    income_scale = models.CharField(max_length=5, choices=IncomeScale, default=IncomeScale.THREE)
    hours_per_year = models.PositiveIntegerField(default=2080)
    # A currency's ISO code, and what one unit of it is worth in US dollars.
    usd_per_unit = models.JSONField(default=dict, blank=True)

    # The shares of first reviews that hide the proposal, and that are planted checks.
    hidden_share = models.FloatField(default=0)
    check_share = models.FloatField(default=0)

    # How many people review a record independently, and of what share of the records.
    reviews_per_record = models.PositiveSmallIntegerField(default=1, db_default=1)
    independent_share = models.FloatField(default=1, db_default=1)
    # Whether later reviewers start from the proposal too.
    proposal_for_all = models.BooleanField(default=False, db_default=False)

    # Whether newcomers must pass the practice. None until they first had to.
    uses_practice = models.BooleanField(null=True)
    pass_mark = models.FloatField(default=0.8, db_default=0.8)
    # It spares the queue a query where there are none.
    has_assignments = models.BooleanField(default=False, db_default=False)
    deadline = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def scheme(self) -> Scheme:
        return stored_scheme(self.scheme_json)

    def lock(self) -> None:
        """Make imports, erasures and exports wait until this transaction ends.

        Reviews go on. On SQLite every transaction already holds the only write lock.
        """
        if connection.features.has_select_for_update:
            list(Dataset.objects.select_for_update(no_key=True).filter(pk=self.pk).values("pk"))


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    RESEARCHER = "researcher"
    ADMIN = "admin"


class Membership(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.dataset}"
