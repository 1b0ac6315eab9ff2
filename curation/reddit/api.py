from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from curation.access import ADMINS, DatasetAPIView
from curation.models import Crawl, CrawledSubreddit, Omission
from curation.reddit import crawls, prerequisites, rechecks
from pairveil.core.api import ErrorsSerializer, validated


class NewCrawlSerializer(serializers.Serializer[Any]):
    subreddits = serializers.ListField(child=serializers.CharField(max_length=200))
    per_subreddit = serializers.IntegerField(
        min_value=1, max_value=crawls.MAX_QUOTA, default=crawls.DEFAULT_QUOTA
    )
    sort = serializers.ChoiceField(Crawl.Sort.choices, default=Crawl.Sort.TOP.value)
    window = serializers.ChoiceField(Crawl.Window.choices, default=Crawl.Window.YEAR.value)
    basis = serializers.CharField(
        max_length=prerequisites.MAX_BASIS, allow_blank=True, default="", help_text="Needed once."
    )


class CrawledSubredditSerializer(serializers.ModelSerializer[CrawledSubreddit]):
    class Meta:
        model = CrawledSubreddit
        fields = ("name", "finished", "created", "records", "skipped", "problem")


class CrawlSerializer(serializers.ModelSerializer[Crawl]):
    state = serializers.CharField(source="job.state")
    subreddits = CrawledSubredditSerializer(many=True)

    class Meta:
        model = Crawl
        fields = ("id", "job", "state", "per_subreddit", "sort", "window", "subreddits")


class RecheckSerializer(serializers.Serializer[Any]):
    job = serializers.IntegerField()


class OmissionSerializer(serializers.ModelSerializer[Omission]):
    source_id = serializers.CharField(source="record.external_id")

    class Meta:
        model = Omission
        fields = ("record", "source_id", "since")


class Crawls(DatasetAPIView):
    roles = ADMINS
    serializer_class = CrawlSerializer
    queryset = Crawl.objects.none()

    @extend_schema(operation_id="reddit_crawls_list", responses=CrawlSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List crawls, newest first."""
        ours = self.dataset.crawls.select_related("job").prefetch_related("subreddits")
        return self.paged(ours.order_by("-pk"))

    @extend_schema(
        request=NewCrawlSerializer, responses={202: CrawlSerializer, 400: ErrorsSerializer}
    )
    def post(self, request: Request) -> Response:
        """Start a crawl."""
        asked = validated(NewCrawlSerializer, request)
        crawl = crawls.start_crawl(self.dataset, by=self.user, **asked)
        return Response(CrawlSerializer(crawl).data, 202)


class OneCrawl(DatasetAPIView):
    roles = ADMINS
    serializer_class = CrawlSerializer

    def get(self, request: Request, crawl_id: int) -> Response:
        """How far a crawl has got in each subreddit."""
        return Response(CrawlSerializer(get_object_or_404(self.dataset.crawls, pk=crawl_id)).data)


class Rechecks(DatasetAPIView):
    roles = ADMINS

    @extend_schema(request=None, responses={202: RecheckSerializer, 400: ErrorsSerializer})
    def post(self, request: Request) -> Response:
        """Start a job that erases what was deleted on Reddit."""
        prerequisites.check_credentials()
        return Response({"job": rechecks.start_recheck(self.dataset, self.user).pk}, 202)


class Omissions(DatasetAPIView):
    roles = ADMINS
    serializer_class = OmissionSerializer
    queryset = Omission.objects.none()

    @extend_schema(responses=OmissionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The records whose posts Reddit left out of a recheck. They are kept."""
        return self.paged(rechecks.omitted(self.dataset))
