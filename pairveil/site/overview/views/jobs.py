"""The list of jobs, a job's progress, and its Cancel and Try again."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from curation.access import RESEARCHERS, PageRequest, dataset_page
from pairveil.core.jobs import services
from pairveil.core.jobs.dispatch import unserved_queues
from pairveil.core.jobs.models import Job
from pairveil.site.overview.lookups import jobs_controlled_by, jobs_of


@dataset_page(RESEARCHERS)
def index(request: PageRequest) -> HttpResponse:
    context = {
        "jobs": Paginator(jobs_of(request.dataset), 30).get_page(request.GET.get("page")),
        "unserved": unserved_queues(),
    }
    return render(request, "overview/jobs.html", context)


@dataset_page(RESEARCHERS)
def progress(request: PageRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(jobs_of(request.dataset), pk=job_id)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "parts/job.html", {"job": job})


@dataset_page(RESEARCHERS)
@require_POST
def cancel(request: PageRequest, job_id: int) -> HttpResponse:
    services.cancel(_controlled(request, job_id))
    return redirect("overview:jobs", request.dataset.name)


@dataset_page(RESEARCHERS)
@require_POST
def retry(request: PageRequest, job_id: int) -> HttpResponse:
    services.retry(_controlled(request, job_id))
    return redirect("overview:jobs", request.dataset.name)


def _controlled(request: PageRequest, job_id: int) -> Job:
    jobs = jobs_controlled_by(request.user, request.role, request.dataset)
    return get_object_or_404(jobs, pk=job_id)
