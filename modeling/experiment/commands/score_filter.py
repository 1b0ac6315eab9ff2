"""`pairveil score filter`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from modeling.experiment.commands import options
from modeling.files import cache_folder, open_image
from modeling.progress import Progress
from modeling.release import Release
from modeling.settings import Settings

HELP = "Measure a saved filter on the utility questions of another release."
COLUMNS = {"u_em": "U.EM", "u_rel": "U.Rel", "vqa_accuracy": "VQA acc.", "anls": "ANLS"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("filter", type=Path, metavar="FILTER", help="a run's filter.safetensors")
    options.add_release(parser)
    parser.add_argument("--model", metavar="ID", help="default: the one that the filter names")
    parser.add_argument("--prompts", choices=("auto", "structured", "short"), default="auto")
    options.add_wording(parser)
    options.add_limit(parser)
    options.add_loading(parser)


def run(args: argparse.Namespace, progress: Progress) -> dict[str, Any]:
    from modeling.evaluation import answers, asking
    from modeling.evaluation.rubric import Rubric
    from modeling.experiment import run_folder
    from modeling.tgap.filters import load_filter
    from modeling.vlm.loading import load_source
    from modeling.vlm.token_bank import Lazy
    from modeling.vlm.token_cache import TokenCache

    release, token_filter = Release(args.release), load_filter(args.filter)
    run_folder.require_kind(args.out, "filter")
    options.require_named_model(args)
    examples = [replace(e, targets={}) for e in run_folder.usable_examples(release, args.limit)]
    model = args.model or token_filter.model
    progress.stage(f"Loading {model}")
    source = load_source(model, options.own_model(args), **options.loading(args))
    mismatch = token_filter.mismatch(source)
    rubric = Rubric.of(release, options.wording(args))
    prompts = asking.prompts_for(source, Settings(prompts=args.prompts), rubric)
    token_cache = TokenCache(cache_folder(args.cache), source)
    paths = [run_folder.image_path(each) for each in examples]
    readers = [token_cache.reader(path) for path in progress.track("Encoding images", paths)]
    raw = Lazy(lambda read: read(), readers)

    def protect(n: int) -> Any:
        encode = partial(token_cache.altered, paths[n])
        return token_filter.protect(open_image(paths[n]), raw[n], encode).image

    filtered = Lazy(protect, range(len(paths)))
    said = {}
    for name, images in {"identity": raw, "filter": filtered}.items():
        progress.stage(f"Asking: {name}", len(examples))
        said[name] = asking.ask(source, examples, images, prompts, progress)
    progress.stage("Asking about a blank image")
    said["blank_image"] = asking.ask_about_blank(source, examples, prompts, progress)
    scores = {name: answers.score(examples, each, rubric) for name, each in said.items()}
    metrics: dict[str, Any] = {
        "kind": "filter",
        "release": run_folder.release_id(release),
        "model": model,
        "records": len(examples),
        "methods": {name: {key: row[key] for key in COLUMNS} for name, row in scores.items()},
        "notes": answers.cut_off_notes(max(row["cut_off_rate"] for row in scores.values()), ""),
    }
    metrics["notes"] += filter(None, [mismatch])
    run_folder.write_versioned(args.out / "metrics.json", metrics)
    return metrics


def describe(result: dict[str, Any]) -> str:
    table = options.table(result["methods"], COLUMNS)
    return "\n".join([table, f"Scored {result['records']} records.", *result["notes"]])
