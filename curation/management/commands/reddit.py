import argparse

from django.core.management import CommandParser

from curation.datasets import open_dataset
from curation.models import Crawl, Dataset
from curation.reddit import crawls, rechecks
from pairveil.core import command
from pairveil.core.errors import UserError
from pairveil.core.jobs.models import Job
from pairveil.core.jobs.services import wait_for

OMITTED_SHOWN = 20


class Command(command.Command):
    help = "Crawl subreddits, and erase what was deleted on Reddit."

    def add_options(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        crawl = self.add_action(actions, "crawl", "Collect image posts from subreddits.")
        crawl.add_argument("subreddits", nargs="+", metavar="SUBREDDIT")
        crawl.add_argument(
            "--per-subreddit",
            type=command.positive,
            default=crawls.DEFAULT_QUOTA,
            metavar="N",
            help="records from each, with those of earlier crawls (default: %(default)s)",
        )
        crawl.add_argument(
            "--sort", choices=Crawl.Sort.values, default="top", help="(default: %(default)s)"
        )
        crawl.add_argument(
            "--window",
            choices=Crawl.Window.values,
            default="year",
            help="how far back top and controversial look (default: %(default)s)",
        )
        crawl.add_argument(
            "--basis",
            default="",
            metavar="TEXT",
            help="Reddit's approval or an ethics reference; needed once",
        )
        self.add_action(actions, "recheck", "Erase the records whose posts were deleted.")

    def run(self, options: argparse.Namespace) -> command.Result:
        dataset = open_dataset(options.dataset)
        if options.action == "recheck":
            return self._recheck(dataset)
        crawl = crawls.start_crawl(
            dataset,
            options.subreddits,
            per_subreddit=options.per_subreddit,
            sort=options.sort,
            window=options.window,
            basis=options.basis,
            attended=True,
        )
        return self._result_of(crawl.job)

    def describe(self, result: command.Result, options: argparse.Namespace) -> str:
        return _recheck_text(result) if options.action == "recheck" else _crawl_text(result)

    def _recheck(self, dataset: Dataset) -> command.Result:
        result = self._result_of(rechecks.start_recheck(dataset, attended=True))
        left_out = rechecks.omitted(dataset).values_list("record__external_id", flat=True)
        return result | {"omitted_records": list(left_out)}

    def _result_of(self, job: Job) -> command.Result:
        job = wait_for(job, self.progress.report)
        if job.state != Job.State.DONE:
            raise UserError(job.error or "The job was cancelled. What it finished is kept.")
        return dict(job.result or {})


def _crawl_text(result: command.Result) -> str:
    lines = []
    for each in result["subreddits"]:
        skipped = ", ".join(f"{count:,} {reason}" for reason, count in each["skipped"].items())
        counts = f"{each['created']:,} new, {each['records']:,} in all."
        parts = [
            counts if each["records"] or not each["problem"] else "",
            skipped and f"Skipped: {skipped}.",
            each["problem"],
        ]
        lines.append(f"r/{each['name']}: {' '.join(filter(None, parts))}")
    return "\n".join([*lines, f"New records: {result['created']:,}."])


def _recheck_text(result: command.Result) -> str:
    lines = [f"Posts checked: {result['checked']:,}. Records erased: {result['erased']:,}."]
    if left_out := result["omitted_records"]:
        lines.append("Reddit said nothing of these, so they are kept for an admin to judge:")
        lines += [f"  {each}" for each in left_out[:OMITTED_SHOWN]]
        if len(left_out) > OMITTED_SHOWN:
            lines.append(f"  and {len(left_out) - OMITTED_SHOWN:,} more (--json lists all)")
    if result["failed"]:
        lines.append(f"Requests for {result['failed']:,} posts and comments failed. Run it again.")
        lines.append(result["problem"])
    return "\n".join(lines)
