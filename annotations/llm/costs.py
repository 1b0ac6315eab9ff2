"""What a run would send and cost, before it starts."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Sum, TextField
from django.db.models.functions import Cast, Least, Length

from annotations.llm import messages, pending, prompting, short_questions
from annotations.llm.pending import PRIVACY, UTILITY
from annotations.models import ProposalRun

CHARACTERS_PER_TOKEN = 4
# Models differ widely here, so an earlier run's real counts are used where there are any.
IMAGE_TOKENS = 1000
# For each attribute, and for a utility task.
REPLY_TOKENS = {PRIVACY: 75, UTILITY: 40}


@dataclass(frozen=True)
class Estimate:
    records: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    # Whether the tokens come from this model's earlier runs, and not from a rule of thumb.
    measured: bool
    # Records by source that may not go to this endpoint.
    withheld: dict[str, int]


def tokens_in(*texts: str) -> int:
    return sum(map(len, texts)) // CHARACTERS_PER_TOKEN


def input_tokens_of(request: dict[str, Any]) -> int:
    *system, user = request["messages"]
    texts = (part.get("text", "") for part in user["content"])
    return tokens_in(*(each["content"] for each in system), *texts) + IMAGE_TOKENS


def estimate(run: ProposalRun) -> Estimate:
    records = pending.waiting(run).order_by("pk")
    if run.limit and (last := records.values_list("pk", flat=True)[run.limit - 1 :].first()):
        records = records.filter(pk__lte=last)
    characters = (
        Least(Length("caption"), messages.MAX_TITLE)
        + Least(Length("body"), messages.MAX_BODY)
        + Least(Length(Cast("comments", TextField())), messages.MAX_COMMENTS)
    )
    calls = sent = received = 0
    for agent, prompt in run.prompts.items():
        asked = records.filter(pending.lacks_for(run, agent))
        sums = asked.aggregate(calls=Count("pk"), characters=Sum(characters, default=0))
        questions = short_questions.questions_of(agent, run.dataset.scheme)
        each = len(questions) if prompting.is_short(prompt) else 1
        per_call = tokens_in(prompt["text"], prompting.DATA_NOTICE) + IMAGE_TOKENS
        calls += each * sums["calls"]
        sent += each * (sums["calls"] * per_call + sums["characters"] // CHARACTERS_PER_TOKEN)
        parts = len(run.dataset.scheme) if agent == PRIVACY else 1
        received += sums["calls"] * parts * REPLY_TOKENS[agent]
    earlier = ProposalRun.objects.filter(dataset_id=run.dataset_id, model=run.model).aggregate(
        n=Sum("calls"), sent=Sum("input_tokens"), received=Sum("output_tokens")
    )
    if earlier["n"]:
        sent, received = (int(calls * earlier[key] / earlier["n"]) for key in ("sent", "received"))
    cost = run.cost_of(sent, received)
    withheld = pending.in_scope(run).exclude(pending.may_be_sent()).order_by("source__name")
    by_source = dict(withheld.values_list("source__name").annotate(Count("pk")))
    return Estimate(records.count(), calls, sent, received, cost, bool(earlier["n"]), by_source)
