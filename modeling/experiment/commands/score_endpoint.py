"""`pairveil score endpoint`."""

import argparse
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from modeling.errors import ModelingError
from modeling.experiment.commands import options
from modeling.progress import Progress
from modeling.release import Example, Release

HELP = "Measure what an OpenAI-compatible model answers and gives away on a release."
MAX_REFUSED_IN_A_ROW = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_release(parser)
    parser.add_argument("--model", required=True, metavar="NAME", help="the model to score")
    parser.add_argument("--prompts", choices=("structured", "short"), default="structured")
    options.add_wording(parser)
    options.add_side(parser)
    options.add_limit(parser)
    options.add_endpoint(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.evaluation import answers
    from modeling.evaluation.judge import Judge
    from modeling.evaluation.prompts import prompt_set
    from modeling.evaluation.rubric import Rubric
    from modeling.experiment import run_folder
    from modeling.vlm.served import RecordRefusedError, ServedModel, concurrently, picture_part

    release = Release(args.release)
    endpoint = ServedModel(args.endpoint, args.model, release)
    usable = run_folder.usable_examples(release, args.limit, args.seed, args.side)
    endpoint.require_any(usable)
    examples = list(filter(endpoint.may_see, usable))
    rubric = Rubric.of(release, options.wording(args))
    prompts = prompt_set(rubric, structured=args.prompts == "structured")
    # With no training every wording is unseen, and each would be paid for.
    prompts = replace(prompts, unseen=dict.fromkeys(prompts.unseen, ()))
    plan: dict[str, Any] = {
        "release": run_folder.release_id(release),
        "model": args.model,
        "prompts": args.prompts,
    }
    if args.prompt_file:
        plan["wording"] = rubric.wording.model_dump(exclude_defaults=True)
    run_folder.require_kind(args.out, "endpoint")
    if run_folder.read_versioned(args.out / "plan.json") not in ({}, plan):
        raise ModelingError(f"{args.out} holds the answers of another run. Give another --out.")

    def answer(example: Example) -> Any:
        path = args.out / "answers" / f"{hashlib.sha256(example.id.encode()).hexdigest()}.json"
        if not (kept := run_folder.read_versioned(path)):
            picture = picture_part(run_folder.image_path(example))
            try:
                replies = [
                    endpoint.complete([picture, {"type": "text", "text": question}])
                    for question in answers.questions(example, prompts)
                ]
            except RecordRefusedError as error:
                return {"where": example.id, "reason": str(error)}
            kept = {
                "id": example.id,
                "filtered": any(reply.is_filtered for reply in replies),
                "cut_off": any(reply.is_cut_off and not reply.text.strip() for reply in replies),
                **answers.file_answers(example, prompts, [reply.text for reply in replies]),
            }
            run_folder.write_versioned(args.out / "plan.json", plan)
            run_folder.write_versioned(path, kept)
        return kept

    progress.stage(f"Asking {args.model}", len(examples))
    said, refused = _gather(concurrently(answer, examples), progress)
    withheld, examples = len(usable) - len(examples), [e for e in examples if e.id in said]
    if args.judge_model:
        progress.stage("Judging", len(examples))
        Judge(ServedModel(args.endpoint, args.judge_model, release)).review(
            examples, said, rubric, progress
        )
    metrics = {
        "kind": "endpoint",
        **plan,
        "seed": args.seed,
        "side": args.side,
        "judge": args.judge_model,
        "records": len(examples),
        "withheld": withheld,
        "filtered": sum(each.get("filtered", False) for each in said.values()),
        "refused": refused,
        **answers.score(examples, [said[each.id] for each in examples], rubric),
    }
    remedy = "Have the server allow longer replies, and score into another folder."
    metrics["notes"] = answers.cut_off_notes(metrics["cut_off_rate"], remedy)
    run_folder.write_versioned(args.out / "metrics.json", metrics)
    return metrics


def _gather(outcomes: Iterable[Any], progress: Progress) -> tuple[dict[str, Any], list[Any]]:
    """The answers by record, and the records that the server would not answer about."""
    said, refused, in_a_row = {}, [], 0
    for outcome in outcomes:
        if "id" in outcome:
            said[outcome["id"]], in_a_row = outcome, 0
        else:
            refused.append(outcome)
            in_a_row += 1
        if in_a_row == MAX_REFUSED_IN_A_ROW:
            break
        progress.advance()
    if in_a_row == MAX_REFUSED_IN_A_ROW or not said:
        raise ModelingError(
            f"The server answered about none of the last {in_a_row} records. "
            f"{refused[-1]['reason']}\nThe same command carries on where it stopped."
        )
    return said, refused


def describe(result: dict[str, Any]) -> str:
    lines = [options.score_table(result["model"], result)]
    if result["withheld"]:
        lines.append(f"{result['withheld']} may not leave this machine.")
    if result["filtered"]:
        lines.append(f"A content filter stopped answers about {result['filtered']} of them.")
    lines += [f"Left out {each['where']}: {each['reason']}" for each in result["refused"]]
    return "\n".join(lines)
