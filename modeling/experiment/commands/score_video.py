"""`pairveil score video`."""

import argparse
from pathlib import Path
from typing import Any

from modeling.arguments import add_out, number
from modeling.errors import ModelingError
from modeling.evaluation.answers import means
from modeling.evaluation.parsing import parse_utility
from modeling.evaluation.prompts import ORDINARY_QUESTIONS
from modeling.evaluation.rubric import Rubric
from modeling.evaluation.scoring import utility_scores
from modeling.experiment import run_folder
from modeling.experiment.clips import Question, clips_in, frames, read_questions
from modeling.experiment.commands import options
from modeling.metrics import AGREEMENT_NOTE, utility_name, wilson_interval
from modeling.progress import Progress
from modeling.settings import Settings
from modeling.table_files import Table, cell, ranged

HELP = "Measure a saved filter on questions about video clips, each of whose frames it filters."
COLUMNS = {"u_em": "U.EM", "u_rel": "U.Rel"}
MOST_FRAMES = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("filter", type=Path, metavar="FILTER", help="a run's filter.safetensors")
    add("clips", type=Path, nargs="+", metavar="CLIP", help="clips, or folders of them")
    add_out(parser)
    add("--questions", type=Path, metavar="FILE", help="JSON lines of {video, question, answer}")
    count = number(int, 1, MOST_FRAMES, f"a whole number from 1 to {MOST_FRAMES}")
    add("--frames", type=count, default=8, metavar="N", help="for each clip (default: 8)")
    add("--model", metavar="ID", help="default: the one that the filter names")
    options.add_loading(parser, caches=False)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    clips = clips_in(args.clips)
    asked = {clip: list(map(Question, ORDINARY_QUESTIONS)) for clip in clips}
    refused: list[dict[str, str]] = []
    if args.questions:
        asked, refused = read_questions(args.questions, clips)
    run_folder.require_kind(args.out, "video")
    asker, rows = _Asker(args, progress), []
    for clip, questions in progress.track("Asking about clips", asked.items()):
        try:
            shown = frames(clip, args.frames)
        except ModelingError as error:
            refused.append({"where": clip.name, "reason": str(error)})
            continue
        rows += [{"video": clip.name} | row for row in asker.rows(shown, questions)]
    if not rows:
        first = f" {refused[0]['where']}: {refused[0]['reason']}" if refused else ""
        raise ModelingError(f"There is no question about a clip to score.{first}")
    scored = {
        name: [utility_scores(row[name], row["answers"]) for row in rows]
        for name in ("identity", "filter", "blank_image")
    }
    metrics = {
        "kind": "video",
        "model": asker.source.name,
        "utility": "answers" if args.questions else "agreement",
        "frames": args.frames,
        "clips": len({row["video"] for row in rows}),
        "questions": len(rows),
        "methods": {name: {k: means(each)[k] for k in COLUMNS} for name, each in scored.items()},
        "answers": rows,
        "notes": [] if args.questions else [AGREEMENT_NOTE],
        "refused": refused,
    }
    metrics["notes"] += filter(None, [asker.mismatch])
    if unasked := len(clips) - len(asked):
        metrics["notes"].append(f"Clips with no question, not scored: {unasked}.")
    run_folder.write_versioned(args.out / "metrics.json", metrics)
    _table(metrics).write(args.out, "video")
    return metrics


class _Asker:
    def __init__(self, args: argparse.Namespace, progress: Progress) -> None:
        from modeling.evaluation.asking import blank_picture, prompts_for
        from modeling.tgap.filters import load_filter
        from modeling.vlm.loading import load_source

        options.require_named_model(args)
        self.filter = load_filter(args.filter)
        progress.stage(f"Loading {(model := args.model or self.filter.model)}")
        self.source = load_source(model, options.own_model(args), **options.loading(args))
        self.mismatch = self.filter.mismatch(self.source)
        self.prompts = prompts_for(self.source, Settings(), Rubric())
        self.blank = self.source.encode(blank_picture())

    def rows(self, shown: list[Any], questions: list[Question]) -> list[dict[str, Any]]:
        import torch

        source, prompts = self.source, [self.prompts.utility(each.text) for each in questions]
        clip = source.encode(shown)
        # A frame's tokens are those that it has alone, so it is filtered as a picture is.
        like = source.encode(shown[0])
        raw = map(like.with_tokens, clip.tokens.chunk(len(shown)))
        parts = [self.filter.protect(*it, source.encode) for it in zip(shown, raw, strict=True)]
        filtered = clip.with_tokens(torch.cat([each.image.tokens for each in parts]))
        room = self.prompts.max_answer_tokens
        said = (source.answer([each], [prompts], room)[0] for each in (clip, filtered, self.blank))
        return [
            {"question": asked.text, "answers": asked.answers or [parse_utility(before)]}
            | {"identity": before, "filter": after, "blank_image": blank}
            for asked, before, after, blank in zip(questions, *said, strict=True)
        ]


def _table(metrics: dict[str, Any]) -> Table:
    count = metrics["questions"]
    rows = [
        [cell(name), *(ranged(row[k], wilson_interval(row[k] * count, count)) for k in COLUMNS)]
        for name, row in metrics["methods"].items()
    ]
    caption = "With 95% intervals, which take the questions as independent."
    return Table(["Method", COLUMNS["u_em"], utility_name(metrics)], rows, caption)


def describe(result: dict[str, Any]) -> str:
    lines = [options.table(result["methods"], COLUMNS | {"u_rel": utility_name(result)})]
    lines.append(f"Scored {result['questions']} questions about {result['clips']} clips.")
    refused = [f"Refused {each['where']}: {each['reason']}" for each in result["refused"]]
    return "\n".join(lines + result["notes"] + refused)
