"""Start and delete releases."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.db.models import ProtectedError, Q

from curation.datasets import check_name
from curation.importing.turns import take_turn
from curation.models import Dataset
from exports import freezing, store
from exports.models import Release
from exports.options import PUBLIC, Options
from pairveil.accounts.access_log import log_access
from pairveil.accounts.models import User
from pairveil.errors import Conflict, UserError
from pairveil.jobs import services as jobs
from pairveil.jobs.attempt import Attempt, Report
from pairveil.jobs.registry import job

EXPORT_JOB = "export"


def export_now(
    dataset: Dataset,
    name: str,
    options: Options,
    user: User | None = None,
    report: Report = store.quietly,
) -> Release:
    """Freeze a release in this process."""
    with making(dataset, name, _checked(dataset, options), user) as release:
        freezing.freeze(release, report)
    return release


@transaction.atomic
def start_export(dataset: Dataset, name: str, options: Options, user: User) -> Release:
    """Freeze a release in the background."""
    release = _create(dataset, name, _checked(dataset, options), user)
    release.job = jobs.enqueue(
        EXPORT_JOB,
        {"release": release.pk},
        title=f"Export {name}",
        dataset_id=dataset.pk,
        user=user,
        link=release.get_absolute_url(),
    )
    release.save(update_fields=["job"])
    return release


@job(EXPORT_JOB)
def run_export(attempt: Attempt) -> dict[str, int]:
    release = Release.objects.filter(pk=attempt.args["release"]).first()
    if release is None:
        raise UserError("The release was deleted.")
    freezing.freeze(release, attempt.report)
    return {"records": release.counts["records"]}


@contextmanager
def making(dataset: Dataset, name: str, options: Options, user: User | None) -> Iterator[Release]:
    """A new release to be filled, which leaves no trace if that fails."""
    release = _create(dataset, name, options, user)
    try:
        yield release
    except BaseException:
        _remove(release)
        raise


@transaction.atomic
def delete_release(release: Release, user: User | None) -> None:
    _remove(release)
    log_access(user, release.dataset_id, "deleted a release", release.name)


def public_version(internal: Release) -> Release | None:
    """The finished one without ids, if it has been made."""
    later = Release.objects.ready().filter(dataset=internal.dataset_id, pk__gt=internal.pk)
    return later.filter(options__public_of=internal.name, options__include_ids=False).first()


def public_name(name: str) -> str:
    return f"{name[:53]}-public"


def has_something_to_release(dataset: Dataset, sources: tuple[str, ...] = ()) -> bool:
    voted = Q(private__isnull=False) | Q(votes__isnull=False)
    records = dataset.records.filter(Q(review__excluded_for="") | Q(voted, review=None))
    return (records.filter(source__name__in=sources) if sources else records).exists()


def _checked(dataset: Dataset, options: Options) -> Options:
    if options.public_of:
        return _public_options(dataset, options)
    options = options.checked()
    known = sorted(dataset.sources.values_list("name", flat=True))
    if unknown := [name for name in options.sources if name not in known]:
        choices = ", ".join(known) or "none yet"
        raise UserError(f"There is no source {unknown[0]!r}. Sources: {choices}.", field="sources")
    if not has_something_to_release(dataset, options.sources):
        raise UserError(freezing.NOTHING_TO_RELEASE, code="empty")
    if options.keep_sides_of:
        _check_earlier(dataset, options)
    return options


def _public_options(dataset: Dataset, asked: Options) -> Options:
    name = asked.public_of
    internal = Release.objects.ready().filter(dataset=dataset, name=name).first()
    if internal is None or internal.profile == PUBLIC:
        raise UserError(f"There is no finished internal release {name!r}.", field="public_of")
    public = Options.from_json(internal.options | {"profile": PUBLIC, "public_of": name})
    # A choice is fine if it is left at its default, or repeats that of the internal release.
    given, plain, frozen = (each.checked().as_json() for each in (asked, Options(), public))
    if any(given[key] not in (plain[key], frozen[key]) for key in given.keys() - {"include_ids"}):
        raise UserError(
            f"A public version has the records, labels and sides of {name}. Leave out the filters "
            "and the choices about splits.",
            field="public_of",
        )
    return replace(public, include_ids=asked.include_ids).checked()


def _check_earlier(dataset: Dataset, options: Options) -> None:
    name = options.keep_sides_of
    earlier = Release.objects.ready().filter(dataset=dataset, name=name).first()
    if earlier is None:
        raise UserError(f"There is no finished release {name!r}.", field="keep_sides_of")
    if earlier.seeds and set(earlier.seeds).isdisjoint(options.seeds):
        seeds = " ".join(map(str, earlier.seeds))
        raise UserError(f"To keep the sides of {name}, use its seeds: {seeds}.", field="seeds")


@transaction.atomic
def _create(dataset: Dataset, name: str, options: Options, user: User | None) -> Release:
    check_name(name, "a release")
    take_turn(dataset)
    if earlier := dataset.releases.filter(name=name).first():
        if earlier.is_ready or (earlier.job and earlier.job.is_active):
            message = f"There is already a release named {name}. Choose another name."
            raise Conflict(message, field="name", code="exists")
        # One that failed or was killed gives up its name.
        _remove(earlier)
    return Release.objects.create(
        dataset=dataset, name=name, options=options.as_json(), created_by=user
    )


@transaction.atomic
def _remove(release: Release) -> None:
    if release.job:
        jobs.cancel(release.job)
    try:
        Release.objects.filter(pk=release.pk).delete()
    except ProtectedError:
        raise Conflict(f"{release.name} has training runs. Delete those first.") from None
    transaction.on_commit(partial(store.sweep, release.dataset_id, release.pk))
