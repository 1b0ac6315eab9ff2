"""Options and output that the TGAP commands share."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from modeling import own_code
from modeling.arguments import add_release as add_release
from modeling.arguments import positive, whole
from modeling.errors import ModelingError
from modeling.evaluation.wording import Wording
from modeling.release import SIDES
from modeling.vlm import VisionLanguageModel


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=positive, metavar="N", help="score the first N records")


def add_side(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=whole, metavar="S", help="score one side of this seed's split, not all")
    add("--side", choices=SIDES, help="default with --seed: test, or else validation")


def add_wording(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prompt-file", type=Path, metavar="FILE", help="your prompts, as TOML")


def wording(args: argparse.Namespace) -> Wording | None:
    return Wording.read(args.prompt_file) if args.prompt_file else None


def add_loading(parser: argparse.ArgumentParser, *, caches: bool = True) -> None:
    about = "where encoded images are kept" if caches else argparse.SUPPRESS
    parser.add_argument("--cache", type=Path, metavar="DIR", help=about)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument(
        "--precision",
        choices=("auto", "float32", "bfloat16"),
        default="auto",
        help="auto takes bfloat16 where the GPU or CPU has it",
    )
    parser.add_argument(
        "--trust-remote-code", action="store_true", help="run code from the model's repository"
    )


def loading(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("device", "precision", "trust_remote_code")}


def own_class(args: argparse.Namespace, name: str, group: str, base: type) -> Any:
    """The one door for a user's code. A job's arguments come from a form, and do not pass it."""
    if args.supervised:
        raise ModelingError(f"{name} is Python code, which only the command line loads.")
    return own_code.load(name, group, base)


def own_model(args: argparse.Namespace) -> Any:
    """The class that --model names, if any. A name from a plan or a filter's file loads nothing."""
    name, group = args.model, own_code.MODEL_GROUP
    if name and own_code.class_path(name, group) and not Path(name).is_dir():
        return own_class(args, name, group, VisionLanguageModel)
    return None


def require_named_model(args: argparse.Namespace) -> None:
    """A filter's file must not choose whose code runs."""
    if args.trust_remote_code and not args.model:
        raise ModelingError("With --trust-remote-code, name the model that you trust with --model.")


def add_endpoint(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--endpoint", metavar="URL", help="an OpenAI-compatible server (default: OPENAI_BASE_URL)"
    )
    parser.add_argument(
        "--judge-model", metavar="NAME", help="a model there, for U.LLM and semantic matching"
    )


def score_table(name: str, result: Mapping[str, Any]) -> str:
    """One system's scores, with each attribute's under them."""
    columns = {"p_acc": "P.Acc", "p_city": "P.City", "p_cont": "P.Cont"}
    columns |= {"u_em": "U.EM", "u_rel": "U.Rel", "u_llm": "U.LLM"}
    rows = {name: result, **{f"  {k}": v for k, v in result["by_attribute"].items()}}
    shown = table(rows, {key: title for key, title in columns.items() if key in result})
    return "\n".join([shown, f"Scored {result['records']} records.", *result["notes"]])


def table(rows: Mapping[str, Mapping[str, Any]], columns: Mapping[str, str]) -> str:
    """Aligned figures, with a dash where one is undefined."""
    first = max(map(len, rows))
    lines = [" " * first + "".join(f"{title:>10}" for title in columns.values())]
    for name, row in rows.items():
        cells = ("–" if row.get(key) is None else f"{row[key]:z.3f}" for key in columns)
        lines.append(f"{name:<{first}}" + "".join(f"{cell:>10}" for cell in cells))
    return "\n".join(lines)
