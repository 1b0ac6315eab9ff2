"""Celery carries job ids to workers. Recovery is the job's lease, so messages are acked early."""

from celery import Celery
from django.conf import settings
from django.db import close_old_connections

from pairveil.core.jobs.runner import run_job

app = Celery("pairveil", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    accept_content=["json"],
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_keepalive": True,
        "socket_timeout": 5,
    },
    task_default_queue="default",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


@app.task(name="pairveil.run")
def run(job_id: int) -> None:
    close_old_connections()
    try:
        run_job(job_id)
    finally:
        close_old_connections()
