"""Start, publish and delete releases."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import ProtectedError, Q, QuerySet

from annotations.models import Review
from curation.datasets import check_name
from curation.models import Dataset, Role
from exports.models import Release
from exports.releases import freezing, store
from exports.releases.manifest import public_sources
from exports.releases.options import PUBLIC, Options
from exports.releases.writing.public import exact_sources
from exports.releases.writing.tables import attribute_names
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict, UserError
from pairveil.core.jobs import services as jobs
from pairveil.core.jobs.attempt import Attempt, Report
from pairveil.core.jobs.registry import job

EXPORT_JOB = "export"
MAX_NAME = 60


def releases_of(dataset: Dataset) -> QuerySet[Release]:
    return dataset.releases.select_related("created_by", "job").order_by("-pk")


def export_now(
    dataset: Dataset,
    name: str,
    options: Options,
    user: User | None = None,
    report: Report = store.no_progress,
) -> Release:
    """Freeze a release in this process."""
    with new_release(dataset, name, _checked(dataset, options), user) as release:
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
def new_release(
    dataset: Dataset, name: str, options: Options, user: User | None
) -> Iterator[Release]:
    """A new release to be filled, which leaves no trace if that fails."""
    release = _create(dataset, name, options, user)
    try:
        yield release
    except BaseException:
        _remove(release)
        raise


def may_delete(release: Release, user: User, role: str) -> bool:
    return role == Role.ADMIN or (not release.is_ready and release.created_by == user)


def require_may_delete(release: Release, user: User, role: str) -> None:
    if not may_delete(release, user, role):
        raise PermissionDenied("Only an admin can delete a finished release, or someone else's.")


@transaction.atomic
def delete_release(release: Release, user: User | None) -> None:
    _remove(release)
    log_access(user, release.dataset_id, "deleted a release", release.name)


@transaction.atomic
def publish(internal: Release, user: User) -> Release:
    """Its public version, which is started unless there is one."""
    internal.dataset.lock()
    name = public_name(internal)
    existing = internal.dataset.releases.filter(name=name).first()
    if existing and _holds_its_name(existing):
        return existing
    return start_export(internal.dataset, name, Options(public_of=internal.name), user)


def public_name(internal: Release, include_ids: bool = False) -> str:
    """The name of its public version under today's marks on sources, or else a free name."""
    releases = internal.dataset.releases.select_related("job").order_by("-pk")
    taken = {each.name: each for each in releases if _holds_its_name(each)}
    public = public_sources(internal.dataset_id)
    exact = [each["name"] for each in internal.summary.get("sources", []) if each["name"] in public]
    for name, each in taken.items():
        made_of = (each.options["public_of"], each.options["include_ids"])
        # An earlier one was made of a release that had this name and was deleted.
        is_version = each.pk > internal.pk and made_of == (internal.name, include_ids)
        if is_version and (not each.is_ready or exact_sources(each.summary) == exact):
            return name
    return free_name(internal.name, "-public", taken)


def free_name(stem: str, ending: str, taken: Container[str]) -> str:
    endings = (ending if number == 1 else f"{ending}-{number}" for number in count(1))
    names = (stem[: MAX_NAME - len(each)] + each for each in endings)
    return next(name for name in names if name not in taken)


def exposed_sources(release: Release) -> list[str]:
    """The sources that a public release did not coarsen, though one made now would."""
    if release.profile != PUBLIC or not release.is_ready:
        return []
    return sorted(set(exact_sources(release.summary)) - public_sources(release.dataset_id))


def has_something_to_release(dataset: Dataset, sources: tuple[str, ...] = ()) -> bool:
    voted = Q(private__isnull=False) | Q(votes__isnull=False)
    records = dataset.records.filter(Q(review__excluded_for="") | Q(voted, review=None))
    return (records.filter(source__name__in=sources) if sources else records).exists()


def _checked(dataset: Dataset, options: Options) -> Options:
    if options.public_of:
        return _public_options(dataset, options)
    options = options.checked(dataset.scheme)
    known = sorted(dataset.sources.values_list("name", flat=True))
    if unknown := [name for name in options.sources if name not in known]:
        choices = ", ".join(known) or "none yet"
        raise UserError(f"There is no source {unknown[0]!r}. Sources: {choices}.", field="sources")
    if not has_something_to_release(dataset, options.sources):
        raise UserError(freezing.NOTHING_TO_RELEASE, code="empty")
    return _keeping_sides(dataset, options) if options.keep_sides_of else options


def _public_options(dataset: Dataset, asked: Options) -> Options:
    name = asked.public_of
    internal = dataset.releases.finished(name)
    if internal is None or internal.profile == PUBLIC:
        raise UserError(f"There is no finished internal release {name!r}.", field="public_of")
    minors = dataset.records.filter(review__excluded_for=Review.Exclusion.MINOR)
    if not set(minors.values_list("pk", flat=True)).isdisjoint(internal.record_ids):
        raise UserError(
            f"{name} holds a record that has since been excluded as about a minor. Make a new "
            "release, or have an admin erase or restore that record.",
            field="public_of",
        )
    public = Options.from_json(internal.options | {"profile": PUBLIC, "public_of": name})
    names = attribute_names(internal.summary)
    # A choice is fine if it is left at its default, or repeats that of the internal release.
    given, plain, frozen = (each.checked(names).as_json() for each in (asked, Options(), public))
    fixed = given.keys() - {"include_ids", "creator", "url"}
    if any(given[key] not in (plain[key], frozen[key]) for key in fixed):
        raise UserError(
            f"A public version has the records, labels and sides of {name}. Leave out the filters "
            "and the choices about splits.",
            field="public_of",
        )
    creator, url = asked.creator or public.creator, asked.url or public.url
    return replace(public, include_ids=asked.include_ids, creator=creator, url=url).checked(names)


def _keeping_sides(dataset: Dataset, options: Options) -> Options:
    name = options.keep_sides_of
    earlier = dataset.releases.finished(name)
    if earlier is None:
        raise UserError(f"There is no finished release {name!r}.", field="keep_sides_of")
    if earlier.seeds and set(earlier.seeds).isdisjoint(options.seeds):
        seeds = " ".join(map(str, earlier.seeds))
        raise UserError(f"To keep the sides of {name}, use its seeds: {seeds}.", field="seeds")
    # Its test side is kept like the others, so its share is too.
    return replace(options, test=options.test or earlier.options["test"]).checked(dataset.scheme)


def _holds_its_name(release: Release) -> bool:
    return release.is_ready or bool(release.job and release.job.is_active)


@transaction.atomic
def _create(dataset: Dataset, name: str, options: Options, user: User | None) -> Release:
    check_name(name, "a release")
    dataset.lock()
    if earlier := dataset.releases.filter(name=name).first():
        if _holds_its_name(earlier):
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
