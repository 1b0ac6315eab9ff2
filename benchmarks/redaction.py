"""A redaction filter on the test photographs of `signs`, with signs that it never met.

    python -m benchmarks.redaction RUN/filter.safetensors coco/ vqa/ > results.json

Utility is set against the same photographs with no sign. The attacker is the one beside the
filter, which trained on the usual signs of its run.
"""

import argparse
import io
import json
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from benchmarks.sets import signs, vqa
from benchmarks.sets.writing import SIDE
from modeling.attacks.saved import saved_guesses
from modeling.defences import ATTACKER_SUFFIX
from modeling.defences.redact.painting import Box, coverage
from modeling.edge.device import Device
from modeling.evaluation import asking, bootstrap
from modeling.evaluation.answers import record_scores
from modeling.evaluation.attack_scores import balanced_accuracy
from modeling.evaluation.rubric import Rubric
from modeling.files import open_image
from modeling.progress import Progress
from modeling.release import Example, Target
from modeling.settings import Settings

STYLES = ("usual", "two", "large", "middle")
# The board's rim, which holds no letter.
RIM = np.array([12, 8, -12, -6]) / SIDE


def as_jpeg(picture: Image.Image) -> Image.Image:
    picture.save(content := io.BytesIO(), "JPEG", quality=92)
    return Image.open(content).convert("RGB")


def is_hidden(regions: list[list[float]], paint: tuple[Box, ...]) -> bool:
    text = coverage([Box(*(RIM + each)) for each in regions], (SIDE, SIDE))
    return not (text.round() > coverage(paint, (SIDE, SIDE)).round()).any()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("filter", type=Path)
    parser.add_argument("sources", type=Path, nargs="+", help="as for python -m benchmarks.sets")
    args, progress, rubric = parser.parse_args(), Progress(), Rubric()
    photos = [each for each in vqa.vqa_photos("signs", args.sources) if each.side == "test"]
    places = [signs.PLACES[n % len(signs.PLACES)] for n in range(len(photos))]
    examples = [
        Example(
            p.id,
            "",
            "",
            None,
            p.question,
            tuple(p.answers),
            {"location": Target(place, "", 1, 5, False)},
            None,
        )
        for p, place in zip(photos, places, strict=True)
    ]
    device = Device(args.filter, None, half="")
    prompts = asking.prompts_for(device.source, Settings(), rubric)

    def scores(images: list) -> dict[str, list[float]]:
        said = asking.ask(device.source, examples, images, prompts, progress)
        return record_scores(examples, said, rubric)

    plain = (
        as_jpeg(open_image(p.path).resize((SIDE, SIDE))) for p in progress.track("none", photos)
    )
    raw, protected = zip(*map(device.protect, plain), strict=True)
    clean = scores(raw)
    whole = fmean(clean["u_rel"])
    results = {
        "photographs": len(photos),
        "no_sign": {
            "u_rel": whole,
            "unseen_prompt_leak": fmean(clean["unseen_prompt_leak"]),
            "painted_pictures": fmean(bool(each.painted) for each in protected),
        },
    }
    for style in STYLES:
        records = [
            signs.painted(p, f"{p.id}-0", place, style)
            for p, place in zip(photos, places, strict=True)
        ]
        done = [device.protect(as_jpeg(r.picture))[1] for r in progress.track(style, records)]
        found = scores([each.image for each in done])
        gaps = np.subtract(found["u_rel"], clean["u_rel"]).tolist()
        attacker = args.filter.with_suffix(ATTACKER_SUFFIX)
        guesses = [saved_guesses(attacker, e.image.tokens)["location"]["guess"] for e in done]
        results[style] = {name: fmean(values) for name, values in found.items()} | {
            "utility_kept": fmean(found["u_rel"]) / whole,
            "utility_kept_interval": [
                1 + end / whole for end in bootstrap.interval([[([0] * len(gaps), gaps)]])
            ],
            "attacker_ba": balanced_accuracy(places, guesses),
            "text_hidden": fmean(
                is_hidden(r.regions, e.painted) for r, e in zip(records, done, strict=True)
            ),
            "painted_share": fmean(float(coverage(e.painted, (64, 64)).mean()) for e in done),
        }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
