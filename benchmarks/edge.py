"""The device's half beside stock transformers: time, memory, bytes and utility for a picture.

    python -m benchmarks.edge REDACT_FILTER UNPAINTED_RELEASE SIGNS_RELEASE > results.json

Each contender has a process of its own. They take turns, picture by picture, so that all meet the
same load on the machine. Utility is on the unpainted pictures, with one language model for all.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median

from modeling.edge.wire import Sent
from modeling.files import open_image
from modeling.release import Release

STOCK, TORCH, ONNX = "stock float32", "edge, torch", "edge, ONNX"
state = {}


def load(name: str, path: Path, threads: int) -> None:
    if name == ONNX:
        from modeling.edge.onnx_device import OnnxDevice

        state["device"] = device = OnnxDevice(path, threads)
        state["encode"] = device.encode
        return
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    from modeling.edge.device import Device
    from modeling.tgap.filters import load_filter

    torch.set_num_threads(threads)
    if name == TORCH:
        state["device"] = device = Device(path, None, device="cpu")
        state["encode"] = device.source.encode
        return
    model = load_filter(path).model
    processor = AutoProcessor.from_pretrained(model).image_processor
    stock = AutoModelForImageTextToText.from_pretrained(model, dtype=torch.float32)

    @torch.no_grad()
    def encode(picture):
        inputs = processor([[picture]], do_image_splitting=False, return_tensors="pt")
        return stock.get_image_features(**inputs).pooler_output[0].numpy()

    state["encode"] = encode


def work(name: str, photo: Path, whole: bool) -> tuple[float, object, bool]:
    """The seconds, what is sent, and whether anything was painted."""
    picture, start = open_image(photo), time.perf_counter()
    if not whole:
        tokens = state["encode"](picture)
        return time.perf_counter() - start, tokens if name == STOCK else None, False
    painted, sent = state["device"].process(picture)
    content = sent.dumps(8 if name == ONNX else 32)
    return time.perf_counter() - start, content, painted is not picture


def peak_mb() -> float:
    """Linux's own count, as getrusage's is inherited from the parent."""
    status = Path("/proc/self/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3


def utility(sent: dict[str, list], examples: list, threads: int) -> dict[str, dict[str, float]]:
    import torch

    from modeling.evaluation.prompts import ORDINARY_QUESTIONS, prompt_set
    from modeling.evaluation.scoring import utility_scores
    from modeling.vlm.loading import load_source
    from modeling.vlm.packing import EncodedImage

    torch.set_num_threads(threads)
    like = Sent.loads(sent[TORCH][0])
    layout = [torch.tensor(each) for each in (like.prefix_ids, like.slots, like.positions)]
    source = load_source(like.model, half="decoder", device="cpu")
    prompts, said = prompt_set(structured=False), {}
    asked = [
        [prompts.utility(e.question), prompts.utility(ORDINARY_QUESTIONS[n % 6])]
        for n, e in enumerate(examples)
    ]
    for name, each in sent.items():
        tokens = each if name == STOCK else [Sent.loads(content).tokens for content in each]
        images = [EncodedImage(torch.tensor(one), *layout) for one in tokens]
        batches = range(0, len(images), 16)
        said[name] = [
            row for n in batches for row in source.answer(images[n : n + 16], asked[n : n + 16], 10)
        ]
    return {
        name: {
            "u_rel": fmean(
                utility_scores(r[0], e.answers)["u_rel"]
                for r, e in zip(rows, examples, strict=True)
            ),
            "same_answers": fmean(
                a == b
                for pair in zip(rows, said[STOCK], strict=True)
                for a, b in zip(*pair, strict=True)
            ),
        }
        for name, rows in said.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("filter", "unpainted", "signs"):
        parser.add_argument(name, type=Path)
    for name, default in {"pictures": 80, "pairs": 10, "threads": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    examples = list(islice(Release(args.unpainted).examples(), args.pictures))
    with_signs = Release(args.signs).split(0).test[: args.pairs]
    sent, seconds, ratios = defaultdict(list), defaultdict(list), defaultdict(list)
    with ExitStack() as stack:
        exported = Path(stack.enter_context(tempfile.TemporaryDirectory()), "edge.onnx")
        export = ["edge", "export", args.filter, "--out", exported]
        subprocess.run([sys.executable, "-m", "modeling", *export], check=True, stdout=sys.stderr)
        pools = {
            name: stack.enter_context(
                ProcessPoolExecutor(1, get_context("spawn"), load, (name, path, args.threads))
            )
            for name, path in {STOCK: args.filter, TORCH: args.filter, ONNX: exported}.items()
        }
        for n, example in enumerate([*examples, *with_signs]):
            for name, pool in pools.items():
                if name == STOCK and n >= len(examples):
                    continue
                took, result, painted = pool.submit(
                    work, name, example.image, name != STOCK
                ).result()
                if n < len(examples):
                    sent[name].append(result)
                    seconds[name].append(took)
                if name != STOCK and n >= len(examples) - args.pairs:
                    once = pool.submit(work, name, example.image, False).result()[0]
                    ratios[name, painted].append((took, once))
        results = {
            name: {
                "seconds": median(seconds[name]),
                "peak_mb": pool.submit(peak_mb).result(),
                "bytes": sent[name][0].nbytes if name == STOCK else len(sent[name][0]),
            }
            for name, pool in pools.items()
        }
        results[ONNX]["file_mb"] = exported.stat().st_size / 1e6
    for (name, painted), pairs in ratios.items():
        took, once = map(sum, zip(*pairs, strict=True))
        results[name]["encodings_if_painted" if painted else "encodings_if_not"] = took / once
    for name, scores in utility(sent, examples, args.threads).items():
        results[name] |= scores
    print(json.dumps({"pictures": len(examples), "threads": args.threads} | results, indent=2))


if __name__ == "__main__":
    main()
