"""`pairveil score answers`."""

import argparse
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from modeling.errors import ModelingError
from modeling.evaluation import answers
from modeling.evaluation.rubric import Rubric
from modeling.experiment import run_folder
from modeling.experiment.commands import options
from modeling.progress import Progress
from modeling.release import Example, Release
from modeling.text import json_lines, read_text

HELP = "Score any system's answers about a release's records, from a JSONL file."
FORM = '{"id": …, "utility": ANSWER, "privacy": {ATTRIBUTE: ANSWER}}'
MOST_SHOWN = 20

# What a line says: the utility answer, if any, and each attribute's.
Said = tuple[str | None, dict[str, str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=f"lines of {FORM}")
    options.add_release(parser)
    options.add_side(parser)
    options.add_wording(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    release = Release(args.release)
    rubric = Rubric.of(release, options.wording(args))
    run_folder.require_kind(args.out, "answers")
    lines, refused = _read(args.file, release)
    expected = run_folder.chosen_examples(release, args.seed, args.side)
    examples, missing = [], []
    said: list[answers.Answers] = []
    for example in expected:
        utility, privacy = lines.get(example.id, (None, {}))
        # What was not answered counts neither as private nor as wrong.
        if lacking := _lacking(example, utility, privacy):
            missing.append({"id": example.id, "answers": lacking})
        targets = {name: each for name, each in example.targets.items() if name in privacy}
        references = () if utility is None else example.answers
        if targets or references:
            examples.append(replace(example, targets=targets, answers=references))
            said.append({"utility": utility or "", "privacy": privacy, "unseen": {}})
    if not examples:
        first = f" {refused[0]['where']}: {refused[0]['reason']}" if refused else ""
        raise ModelingError(f"{args.file} has no answer about a record to be scored.{first}")
    metrics = {
        "kind": "answers",
        "release": run_folder.release_id(release),
        "seed": args.seed,
        "side": args.side,
        "records": len(examples),
        **dict.fromkeys(("p_acc", "p_cont", "u_rel")),
        **answers.score(examples, said, rubric),
        "missing": missing,
        "refused": refused,
    }
    metrics["notes"] = answers.cut_off_notes(metrics["cut_off_rate"], "Allow longer replies.")
    if elsewhere := len(lines.keys() - {each.id for each in expected}):
        metrics["notes"].append(f"Lines about records of other sides, not scored: {elsewhere}.")
    if missing:
        metrics["notes"].append(f"Records that lack answers, which count nowhere: {len(missing)}.")
    run_folder.write_versioned(args.out / "metrics.json", metrics)
    return metrics


def describe(result: dict[str, Any]) -> str:
    lines = [options.score_table("answers", result)]
    missing = [f"Missing for {m['id']}: {', '.join(m['answers'])}" for m in result["missing"]]
    refused = [f"Refused {each['where']}: {each['reason']}" for each in result["refused"]]
    for listed in (missing, refused):
        lines += listed[:MOST_SHOWN]
        if len(listed) > MOST_SHOWN:
            lines.append(f"… and {len(listed) - MOST_SHOWN} more, which metrics.json lists.")
    return "\n".join(lines)


def _lacking(example: Example, utility: str | None, privacy: Mapping[str, str]) -> list[str]:
    lacking = ["utility"] if example.answers and utility is None else []
    return lacking + [name for name in example.targets if name not in privacy]


def _read(path: Path, release: Release) -> tuple[dict[str, Said], list[dict[str, str]]]:
    """The answers by record, and the lines that were refused."""
    known = {each.id for each in release.examples()}
    lines: dict[str, Said] = {}
    first_line: dict[str, int] = {}
    refused = []
    for number, line in json_lines(read_text(path)):
        try:
            id, said = _parse(line, release)
            if id not in known:
                raise ModelingError(f"The release has no record with the id {id[:100]!r}.")
            if id in lines:
                raise ModelingError(f"The id {id!r} is repeated. Line {first_line[id]} counts.")
            lines[id], first_line[id] = said, number
        except ModelingError as error:
            refused.append({"where": f"line {number}", "reason": str(error)})
    return lines, refused


def _parse(line: str, release: Release) -> tuple[str, Said]:
    try:
        given = json.loads(line)
        id, utility = _text(given["id"]), given.get("utility")
        pairs = (given.get("privacy") or {}).items()
        privacy = {name.strip().lower(): _text(each) for name, each in pairs if each is not None}
        said = None if utility is None else _text(utility), privacy
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise ModelingError(f"It is not valid JSON ({cause}). Mend or remove it.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ModelingError(f"It is not {FORM}, with each answer as text.") from None
    if unknown := privacy.keys() - release.scheme.keys():
        names = ", ".join(release.scheme)
        raise ModelingError(f"{min(unknown)[:100]!r} is not one of the attributes: {names}.")
    return id.strip(), said


def _text(value: object) -> str:
    """A system may well give a count or an age as a number."""
    if type(value) not in (str, int, float):
        raise TypeError
    return str(value)
