"""Calls to Redis. Each has a deadline, so that a Redis that has stalled holds up no request."""

from collections.abc import Callable
from functools import partial

import redis
from django.conf import settings
from kombu.exceptions import KombuError

from modeling.deadline import CircuitBreaker
from pairveil.core.errors import Unavailable
from pairveil.core.jobs.celery import app, run
from pairveil.core.jobs.models import Job, lease_length

DEADLINE_SECONDS = 2
REFUSALS: dict[type, str] = {
    redis.AuthenticationError: "Redis wants another password. Correct REDIS_URL.",
    redis.exceptions.NoPermissionError: "The user in REDIS_URL may not write. Mend its ACL.",
    redis.OutOfMemoryError: "Redis is full. Raise its maxmemory.",
    redis.ReadOnlyError: "Redis is a read-only replica. Point REDIS_URL at the primary.",
}
_breaker = CircuitBreaker()


def publish(job: Job) -> None:
    _call(partial(_publish, job.pk, job.queue))


def check() -> None:
    """Raise Unavailable unless Redis takes a write. One that is full still answers a ping."""
    _call(_write_probe)


def _publish(job_id: int, queue: str) -> None:
    # Not a pooled connection: a call that is given up on would keep its place in the pool.
    with app.connection_for_write(settings.REDIS_URL) as connection:
        expires = lease_length().total_seconds()
        run.apply_async([job_id], queue=queue, retry=False, expires=expires, connection=connection)


def _write_probe() -> None:
    with app.connection_for_write(settings.REDIS_URL) as connection:
        connection.default_channel.client.set("pairveil:probe", "", ex=1)


def _call(call: Callable[[], None]) -> None:
    try:
        _breaker.within(DEADLINE_SECONDS, call)
    except (redis.RedisError, KombuError, OSError, ValueError) as error:
        raise Unavailable(_explain(error)) from None


def _explain(error: BaseException) -> str:
    # kombu wraps some of redis-py's errors.
    while isinstance(error, KombuError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, TimeoutError | redis.TimeoutError):
        return f"Redis did not answer within {DEADLINE_SECONDS} seconds. Restart it."
    return REFUSALS.get(type(error)) or f"{str(error)[:200]} Start Redis, or correct REDIS_URL."
