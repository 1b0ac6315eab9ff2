import argparse
from dataclasses import asdict

from django.core.management import CommandError, CommandParser

from annotations.llm import costs, runs
from annotations.llm.costs import Estimate
from annotations.llm.forms import RunForm
from annotations.llm.serializers import ProposalRunSerializer
from annotations.models import ProposalRun
from curation.datasets import open_dataset
from pairveil.core import command
from pairveil.core.jobs import services as jobs

FAILURES_LISTED = 100


class Command(command.Command):
    help = "Ask the LLM for labels, and for a question where a record has none."

    def add_options(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--limit", type=command.positive, metavar="N", help="at most this many records")
        add("--source", default="", metavar="NAME", help="only this source's records")
        add("--estimate", action="store_true", help="say what it would cost, and send nothing")
        add("--retry-failed", action="store_true", help="also ask where a call failed before")
        add("--concurrency", type=command.positive, metavar="N", help="calls at once")
        add("--per-minute", type=command.positive, metavar="N", help="most calls a minute")
        add("--budget", metavar="USD", help="stop before spending more; needs both prices")
        add("--input-price", metavar="USD", help="for a million tokens")
        add("--output-price", metavar="USD", help="for a million tokens")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        form = RunForm(dataset, vars(options) | {"source": ""})
        for name, errors in form.errors.items():
            raise CommandError(f"--{name.replace('_', '-')}: {errors[0]}", returncode=2)
        planned = runs.plan(dataset, **form.cleaned_data | {"source": options.source})
        estimate = costs.estimate(planned)
        if options.estimate:
            return {"estimate": asdict(estimate)}
        result: command.Result = {"proposed": 0, "failed": 0, "state": "done"}
        if estimate.records:
            self.progress.say(_describe_estimate(estimate))
            started = runs.start(planned, None, attended=True)
            try:
                jobs.wait_for(started.job, self.progress.report)
            except KeyboardInterrupt:
                jobs.cancel(started.job)  # or else a worker would go on spending
                raise
            result = _outcome(runs.runs_of(dataset).get(pk=started.pk))
        if estimate.withheld and not (options.limit and estimate.records == options.limit):
            advice = runs.withheld_advice(estimate.withheld)
            result |= {"withheld": estimate.withheld, "advice": advice}
        return result

    def fell_short(self, result: command.Result) -> bool:
        stopped = result.get("state", "done") != "done"
        return stopped or bool(result.get("failed") or result.get("withheld"))

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        if options.estimate:
            return _describe_estimate(Estimate(**result["estimate"]))
        if "id" not in result:
            return str(result.get("advice", "No record waits for a proposal."))
        lines = [f"{each['source_id']}: {each['reason']}" for each in result["failures"]]
        lines.append(
            f"Proposed labels for {result['proposed']:,} and questions for "
            f"{result['questions']:,} of {result['total']:,} records; {result['failed']:,} failed."
        )
        tokens = result["input_tokens"] + result["output_tokens"]
        lines.append(f"{result['calls']:,} calls, {tokens:,} tokens{_cost(result['cost'])}.")
        if result["unanswered"]:
            lines.append(f"Another {result['unanswered']:,} calls timed out or failed.")
        if result["failures"]:
            lines.append("--retry-failed asks again where a call failed.")
        if result["state"] != "done":
            lines.append(f"The run is {result['state']}. {result['reason']}".strip())
            lines.append("Run this command again to go on; finished calls are not repeated.")
        return "\n".join(filter(None, [*lines, result.get("advice")]))


def _outcome(run: ProposalRun) -> command.Result:
    failures = [
        {"source_id": item.record.external_id, "reason": item.failure}
        for item in runs.failures_of(run)[:FAILURES_LISTED]
    ]
    return {**ProposalRunSerializer(run).data, "failures": failures}


def _describe_estimate(estimate: Estimate) -> str:
    tokens = estimate.input_tokens + estimate.output_tokens
    held = sum(estimate.withheld.values())
    return (
        f"{estimate.records:,} records need {estimate.calls:,} calls: "
        f"about {tokens:,} tokens{_cost(estimate.cost)}."
    ) + (f" Another {held:,} may not go to this endpoint." if held else "")


def _cost(dollars: float | None) -> str:
    return "" if dollars is None else f", {dollars:,.{2 if dollars >= 0.1 else 4}f} USD"
