from datetime import timedelta

from django.utils import timezone

from pairveil.core import leases, prepared
from pairveil.core.jobs.models import Job

built = []


@prepared.select
def lost(title, user, *, newest_first=False):
    built.append(newest_first)
    jobs = Job.objects.filter(leases.expired(), title=title, created_by=user)
    return jobs.select_related("created_by").order_by("-pk" if newest_first else "pk")


@prepared.update
def extend(job_id, until):
    return Job.objects.filter(leases.expired(), pk=job_id), {"lease_until": until}


def job(title, **fields):
    return Job.objects.create(kind="k", title=title, lease_until=timezone.now(), **fields)


def test_a_query_is_built_once_for_each_shape_and_sees_each_calls_values_and_time(
    db, django_user_model
):
    kim, lee = (django_user_model.objects.create(username=name) for name in ("kim", "lee"))
    assert lost("a", kim) == []
    quoted = "100%s' OR ''='"
    first, second = job("a", created_by=kim, args={"n": 1}), job("a", created_by=kim)
    other, nobodys = job(quoted, created_by=lee), job("a")

    assert lost("a", kim) == [first, second]
    assert (lost(quoted, lee), lost("a", lee)) == ([other], [])
    assert built == [False]
    assert lost("a", kim, newest_first=True) == [second, first]
    assert lost("a", None) == [nobodys]
    found = lost("a", kim)[0]
    assert (found.args, found.lease_until, found.created_by) == ({"n": 1}, first.lease_until, kim)
    assert found is not lost("a", kim)[0]


def test_an_update_keeps_its_condition_and_stores_values_as_the_fields_do(db):
    mine, other = job("a"), job("a")
    until = timezone.now() + timedelta(hours=1)

    assert [extend(each.pk, until) for each in (mine, mine, other)] == [1, 0, 1]
    for result, finished in [({"é": [1]}, until), (["x"], None), ("text", until)]:
        prepared.change(mine, result=result, finished_at=finished)
        stored = Job.objects.filter(lease_until=until, finished_at=finished, result=result)
        assert list(stored) == [mine]


def test_inserted_rows_are_stored_as_create_stores_them(db):
    for fields in ({"args": {"é": "%s"}, "finished_at": timezone.now()}, {"finished_at": None}):
        fields |= {"kind": "k", "title": "t", "run_after": timezone.now()}
        rows = [Job(**fields), Job(**fields | {"title": "other"})]
        prepared.insert(*rows)
        rows.append(Job.objects.create(**fields))
        one, other, usual = (Job.objects.values().get(pk=row.pk) for row in rows)
        own = {"id": None, "created_at": None}
        assert one | own == usual | own == other | own | {"title": "t"}
        assert one["created_at"] <= usual["created_at"] and other["title"] == "other"
