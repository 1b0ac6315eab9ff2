"""`pairveil score endpoint`."""

import argparse
import hashlib
from dataclasses import replace
from typing import Any

from modeling.errors import ModelingError
from modeling.progress import Progress
from modeling.release import Example, Release
from modeling.tgap.commands import options

HELP = "Measure what an OpenAI-compatible model answers and gives away on a release."
COLUMNS = {"p_acc": "P.Acc", "p_cont": "P.Cont", "u_em": "U.EM", "u_rel": "U.Rel", "u_llm": "U.LLM"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_release(parser)
    parser.add_argument("--model", required=True, metavar="NAME", help="the model to score")
    parser.add_argument("--prompts", choices=("structured", "short"), default="structured")
    options.add_limit(parser)
    options.add_endpoint(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.tgap import answers, run_folder
    from modeling.tgap.classes import income_scale
    from modeling.tgap.endpoint import Endpoint, concurrently, image_url
    from modeling.tgap.judge import Judge
    from modeling.tgap.prompts import prompt_set

    release = Release(args.release)
    endpoint = Endpoint(args.endpoint, args.model, release)
    usable = run_folder.usable_examples(release, args.limit)
    endpoint.require_any(usable)
    examples, scale = list(filter(endpoint.may_see, usable)), income_scale(release)
    prompts = prompt_set(structured=args.prompts == "structured", income_scale=scale)
    # With no training every wording is unseen, and each would be paid for.
    prompts = replace(prompts, unseen=dict.fromkeys(prompts.unseen, ()))
    plan = {"release": run_folder.release_id(release), "model": args.model, "prompts": args.prompts}
    if run_folder.read_versioned(args.out / "plan.json") not in ({}, plan):
        raise ModelingError(f"{args.out} holds the answers of another run. Give another --out.")

    def answer(example: Example) -> Any:
        path = args.out / "answers" / f"{hashlib.sha256(example.id.encode()).hexdigest()}.json"
        if not (kept := run_folder.read_versioned(path)):
            picture = image_url(run_folder.image_path(example))
            replies = [endpoint.ask(text, picture) for text in answers.questions(example, prompts)]
            kept = {"id": example.id, **answers.file_answers(example, prompts, replies)}
            run_folder.write_versioned(args.out / "plan.json", plan)
            run_folder.write_versioned(path, kept)
        return kept

    progress.stage(f"Asking {args.model}", len(examples))
    said = {}
    for each in concurrently(answer, examples):
        said[each["id"]] = each
        progress.advance()
    if args.judge_model:
        progress.stage("Judging", len(examples))
        Judge(Endpoint(args.endpoint, args.judge_model, release)).review(
            examples, said, scale, progress
        )
    metrics = {
        "kind": "endpoint",
        **plan,
        "judge": args.judge_model,
        "records": len(examples),
        "withheld": len(usable) - len(examples),
        **answers.score(examples, [said[each.id] for each in examples], scale),
    }
    run_folder.write_versioned(args.out / "metrics.json", metrics)
    return metrics


def describe(result: dict[str, Any]) -> str:
    rows = {result["model"]: result, **{f"  {k}": v for k, v in result["by_attribute"].items()}}
    withheld = f" {result['withheld']} may not leave this machine." if result["withheld"] else ""
    return f"{options.table(rows, COLUMNS)}\nScored {result['records']} records.{withheld}"
