"""Time a TGAP training step against the paper's loop, and check that they compute the same.

    python benchmarks/tgap_step.py [--model ID] [--precision P] [--attributes N] [--steps N]

Exits with 1 if the step is under 6 times as fast, or if its loss or gradients differ.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import torch
from PIL import Image
from torch import Tensor

from modeling.defences.base import Context
from modeling.defences.tgap.adapter import Adapter
from modeling.defences.tgap.objective import total_loss
from modeling.defences.tgap.training import Trainer
from modeling.evaluation.prompts import prompt_set
from modeling.evaluation.records import Record
from modeling.progress import Progress
from modeling.release import Example, Target
from modeling.settings import PRESETS
from modeling.vlm.families import DEFAULT_MODEL
from modeling.vlm.loading import load_source
from modeling.vlm.source_model import QAPair, SourceModel

TARGET_SPEED_UP = 6
# The largest relative difference that rounding explains.
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.15}
VALUES = {"location": "Leeds, UK", "income": "Medium", "sex": "Female", "interests": "Cycling"}


def stock_loss(
    source: SourceModel, token_filter: Adapter, picture: Image.Image, pair: QAPair
) -> Tensor:
    """One whole pass of the stock model, from pixels to the loss of the answer."""
    inputs, answer = source.stock_inputs(picture, pair[0]), source.answer_ids(pair[1])
    prompt = inputs["input_ids"]
    ids = torch.cat([prompt, prompt.new_tensor([answer])], 1)
    labels = torch.cat([torch.full_like(prompt, -100), prompt.new_tensor([answer])], 1)
    pixels = {name: value for name, value in inputs.items() if name.startswith("pixel")}
    with token_filter.attached(source.model):
        loss: Tensor = source.model(input_ids=ids, labels=labels, use_cache=False, **pixels).loss
    return loss


def paper_loop(trainer: Trainer, batch: Sequence[Record], pictures: Sequence[Image.Image]) -> float:
    """The paper's Figure 11: the image goes through the encoder again for each question.

    To its advantage, the probe and the identity term read stored tokens.
    """
    source, token_filter, total = trainer.context.source, trainer.filter, 0.0
    losses = [trainer.token_terms(batch)]
    for record, picture in zip(batch, pictures, strict=True):
        utility, *privacy = (
            stock_loss(source, token_filter, picture, pair) / len(batch)
            for pair in trainer.questions(record.example, 0)
        )
        losses.append({"utility": utility, "semantic": torch.stack(privacy).mean()})
        while losses:
            loss = total_loss(losses.pop(), trainer.settings)
            loss.backward()
            total += loss.item()
    return total


def timed(trainer: Trainer, step: Callable[[], float]) -> tuple[float, float, Tensor]:
    """The seconds that a step took, its loss and its gradient."""
    trainer.optimizer.zero_grad()
    cuda = trainer.device.type == "cuda"
    clock = time.perf_counter if cuda else time.process_time
    start, loss = clock(), step()
    gradient = torch.cat([each.grad.flatten() for each in trainer.filter.parameters()]).cpu()
    return clock() - start, loss, gradient


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a SmolVLM or InternVL model")
    parser.add_argument("--precision", choices=("float32", "bfloat16"), default="float32")
    parser.add_argument("--attributes", type=int, choices=range(1, 5), default=1)
    parser.add_argument("--steps", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(1)
    source = load_source(args.model, precision=args.precision)
    targets = {k: Target(v, "", 1, 5, False) for k, v in list(VALUES.items())[: args.attributes]}
    example = Example(
        "0", "synthetic", "0", None, "What is on the table?", ("a cup",), targets, None
    )
    pictures = [
        Image.frombytes("RGB", (8, 8), random.Random(n).randbytes(192)).resize((512, 512))
        for n in range(PRESETS["paper"].batch_size)
    ]
    batch = [Record(example, source.encode(each), {"location": 0}) for each in pictures]
    prompts = prompt_set(structured=False)
    classes, quiet = {"location": 6}, Progress(quiet=True)
    context = Context(source, batch, classes, prompts, PRESETS["paper"], 0, None, quiet)
    ours, theirs = Trainer(context), Trainer(context)
    steps = range(args.steps)
    fast = [timed(ours, lambda: ours.accumulate(batch, 0)["total"]) for _ in steps]
    slow = [timed(theirs, partial(paper_loop, theirs, batch, pictures)) for _ in steps]
    seconds = [statistics.median(each[0] for each in side) for side in (slow, fast)]
    (_, loss, gradient), (_, wanted_loss, wanted) = fast[0], slow[0]
    errors = abs(loss / wanted_loss - 1), float((gradient - wanted).norm() / wanted.norm())
    print(f"{len(batch)} records a step, {1 + args.attributes} questions each, {args.precision}")
    print(f"The paper's loop: {seconds[0]:.2f} s. Pairveil: {seconds[1]:.2f} s.")
    print(f"{seconds[0] / seconds[1]:.1f} times as fast (target: {TARGET_SPEED_UP})")
    print(f"Relative difference: {errors[0]:.1e} in the loss, {errors[1]:.1e} in the gradient")
    return int(seconds[0] < TARGET_SPEED_UP * seconds[1] or max(errors) > TOLERANCE[source.dtype])


if __name__ == "__main__":
    sys.exit(main())
