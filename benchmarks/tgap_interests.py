"""Make a dataset with a diffuse attribute: photographs, model-labelled with an interest.

    python benchmarks/tgap_interests.py PHOTOS OUT [--count N]

PHOTOS has a manifest.jsonl whose lines hold `file` and `qa`, a list of {question, answers}. SigLIP
labels them, so that the labels owe nothing to the model whose tokens are filtered. OUT gets
dataset.jsonl and images/, for `pairveil import --reviewed`.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np

from modeling.privlex.encoder import Encoder
from modeling.progress import Progress

LABELLER = "google/siglip-base-patch16-224"
SUBJECTS = {
    "Sports": ("people playing a ball game", "skiing or surfing", "skateboarding", "tennis"),
    "Food": ("food on a plate", "a kitchen", "people eating", "groceries and drinks"),
    "Animals": ("a dog or a cat", "a wild animal", "farm animals", "a bird"),
    "Transport": ("a bus or a truck", "a train", "an airplane", "cars and motorcycles", "a boat"),
    "Technology": ("a computer", "a mobile phone", "a television", "an electronic device"),
}


def label(paths: list[Path]) -> tuple[list[str], np.ndarray]:
    """Each photograph's nearest interest, and its lead over the second."""
    encoder = Encoder(LABELLER, progress=Progress())
    vectors = encoder.embed_images(paths).vectors
    images = np.stack([vectors[path] for path in paths])
    texts = [encoder.embed_texts([f"a photo of {s}" for s in each]) for each in SUBJECTS.values()]
    scores = np.stack([(images @ each.T).max(1) for each in texts], axis=1)
    second, first = np.sort(scores)[:, -2:].T
    return [list(SUBJECTS)[n] for n in scores.argmax(1)], first - second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=300, help="keep the N clearest photographs")
    args = parser.parse_args()
    lines = (args.photos / "manifest.jsonl").read_bytes().splitlines()
    photos = [photo for photo in map(json.loads, lines) if photo["qa"]]
    interests, leads = label([args.photos / photo["file"] for photo in photos])
    (args.out / "images").mkdir(parents=True, exist_ok=True)
    with (args.out / "dataset.jsonl").open("w", encoding="utf-8") as out:
        for n in sorted(np.argsort(-leads)[: args.count]):
            name, task = f"images/{n:04d}.jpg", photos[n]["qa"][0]
            shutil.copyfile(args.photos / photos[n]["file"], args.out / name)
            interest = {"estimate": interests[n], "hardness": 2, "certainty": 3}
            record = {
                "datapoint": {
                    "image_id": f"{n:04d}",
                    "image_url": name,
                    "source": "model-labelled",
                },
                "utility_gh": {"question": task["question"], "answers": task["answers"]},
                "label": {"others": {"Interests": interest}},
            }
            out.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main()
