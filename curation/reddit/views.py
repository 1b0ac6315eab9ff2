from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Crawl
from curation.reddit import crawls, prerequisites, rechecks
from pairveil.core.forms import errors_into

CRAWLS_SHOWN = 5
OMISSIONS_SHOWN = 50


class CrawlForm(forms.Form):
    subreddits = forms.CharField(
        widget=forms.Textarea({"rows": 3, "placeholder": "r/houseplants r/Baking r/Aquariums"}),
        help_text="Names or links, separated by spaces, commas or lines.",
    )
    per_subreddit = forms.IntegerField(
        label="Records from each",
        min_value=1,
        max_value=crawls.MAX_QUOTA,
        initial=crawls.DEFAULT_QUOTA,
    )
    sort = forms.ChoiceField(choices=Crawl.Sort, initial=Crawl.Sort.TOP)
    window = forms.ChoiceField(label="Time window", choices=Crawl.Window, initial=Crawl.Window.YEAR)
    basis = forms.CharField(
        required=False,
        max_length=prerequisites.MAX_BASIS,
        help_text="Reddit's approval, or your ethics reference. You give it once.",
    )


@dataset_page(ADMINS)
def index(request: PageRequest) -> HttpResponse:
    dataset, form = request.dataset, CrawlForm(request.POST or None)
    if form.is_valid():
        with errors_into(form):
            crawls.start_crawl(
                dataset, [form.cleaned_data.pop("subreddits")], by=request.user, **form.cleaned_data
            )
            return redirect("reddit:index", dataset.name)
    recent = dataset.crawls.select_related("job").prefetch_related("subreddits").order_by("-pk")
    omitted = rechecks.omitted(dataset)
    context = {
        "form": form,
        "basis": prerequisites.recorded_basis(dataset),
        "missing": prerequisites.missing_credentials(),
        "crawls": [(crawl, crawls.outcome(crawl)) for crawl in recent[:CRAWLS_SHOWN]],
        "recheckable": rechecks.recheckable().filter(dataset=dataset).count(),
        "recheck": rechecks.latest(dataset),
        "omitted": omitted[:OMISSIONS_SHOWN],
        "omitted_count": omitted.count(),
    }
    return render(request, "reddit/index.html", context)


@dataset_page(ADMINS)
@require_POST
def recheck(request: PageRequest) -> HttpResponse:
    prerequisites.check_credentials()
    rechecks.start_recheck(request.dataset, request.user)
    return redirect("reddit:index", request.dataset.name)
