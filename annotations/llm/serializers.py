import math
from typing import Any

from rest_framework import serializers

from annotations.llm.forms import BUDGET, CONCURRENCY, COUNT, MAX_PROMPT, PRICE
from annotations.models import Proposal, ProposalRun, RunItem


class _Dollars(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if math.isnan(number):  # "NaN" passes every range check
            self.fail("invalid")
        return number


class ProposalOptionsSerializer(serializers.Serializer[Any]):
    source = serializers.CharField(required=False, max_length=100)  # type: ignore[assignment]
    limit = serializers.IntegerField(**COUNT)
    retry_failed = serializers.BooleanField(required=False)
    concurrency = serializers.IntegerField(**CONCURRENCY)
    per_minute = serializers.IntegerField(**COUNT)
    input_price = _Dollars(help_text="USD for a million tokens.", **PRICE)
    output_price = _Dollars(help_text="USD for a million tokens.", **PRICE)
    budget = _Dollars(help_text="USD. Needs both prices.", **BUDGET)


class ProposalResumeSerializer(serializers.Serializer[Any]):
    budget = _Dollars(
        help_text="A new budget in USD, for the whole run. Null removes it.",
        allow_null=True,
        **BUDGET,
    )


class ProposalEstimateSerializer(serializers.Serializer[Any]):
    records = serializers.IntegerField()
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True)
    measured = serializers.BooleanField(help_text="Whether it rests on this model's earlier runs.")
    withheld = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="Records by source that may not go to this endpoint.",
    )


class ProposalRunSerializer(serializers.ModelSerializer[ProposalRun]):
    state = serializers.CharField(help_text=f"One of: {', '.join(ProposalRun.STATES)}.")
    reason = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField(source="job.created_at")
    source = serializers.CharField(source="source.name", allow_null=True)  # type: ignore[assignment]
    finished = serializers.IntegerField()
    proposed = serializers.IntegerField()
    questions = serializers.IntegerField()
    failed = serializers.IntegerField()
    unanswered = serializers.IntegerField(help_text="Calls that timed out or met a server's fault.")
    cost = serializers.FloatField(allow_null=True)

    class Meta:
        model = ProposalRun
        fields = (
            *("id", "state", "reason", "created_at", "model", "host"),
            *("source", "limit", "retry_failed", "concurrency", "per_minute"),
            *("budget", "input_price", "output_price"),
            *("total", "finished", "proposed", "questions", "failed"),
            *("calls", "unanswered", "input_tokens", "output_tokens", "cost"),
        )


class ProposalFailureSerializer(serializers.ModelSerializer[RunItem]):
    source_id = serializers.CharField(source="record.external_id")

    class Meta:
        model = RunItem
        fields = ["record", "source_id", "failure"]


class StoredProposalSerializer(serializers.ModelSerializer[Proposal]):
    source_id = serializers.CharField(source="record.external_id")

    class Meta:
        model = Proposal
        fields = (
            *("id", "record", "source_id", "agent", "model", "prompt_version", "score"),
            *("content", "failure", "raw_reply", "created_at"),
        )


class ProposalPromptSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(
        allow_blank=True, max_length=MAX_PROMPT, help_text="Blank restores the built-in prompt."
    )
    version = serializers.CharField(read_only=True)
