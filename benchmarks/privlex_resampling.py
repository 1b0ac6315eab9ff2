"""Compare PrivLEX's concept lists without reading a release's test side.

The train and validation sides are pooled and split anew many times, with a fifth held out.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

from modeling.privlex.concepts import load_concepts
from modeling.privlex.encoder import Encoder
from modeling.privlex.labelled import LabelledImages, Samples
from modeling.privlex.settings import Settings
from modeling.privlex.training import train_concepts
from modeling.progress import Progress
from modeling.release import SIDES, Release

QUICK = Settings(trials=20, seeds=(0,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("official", type=Path, help="W3C's pd.csv")
    args = parser.parse_args()
    encoder, quiet = Encoder(QUICK.model), Progress(quiet=True)
    data = LabelledImages(Release(args.release))
    data.embed(encoder)
    features = np.vstack([data.splits[name].features for name in SIDES[:2]])
    private = np.hstack([data.splits[name].private for name in SIDES[:2]])
    lists = {"Default": load_concepts(), "W3C's descriptions": load_concepts(args.official)}
    settings = QUICK.for_size(data.counts("train"))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=6, random_state=7)
    for title, concepts in lists.items():
        scores = []
        for seed, (rest, held_out) in enumerate(folds.split(features, private)):
            rows = train_test_split(
                rest, test_size=1 / 3, stratify=private[rest], random_state=seed
            )
            sides = [Samples(features[each], private[each]) for each in (*rows, held_out)]
            data.splits = dict(zip(SIDES, sides, strict=True))
            test = train_concepts(data, concepts, settings, quiet).metrics["test"]
            scores.append((test["balanced_accuracy"], test["f1_macro"]))
        (accuracy, f1), (deviation, _) = np.mean(scores, axis=0), np.std(scores, axis=0, ddof=1)
        print(f"{title}: balanced accuracy {accuracy:.3f} ± {deviation:.3f}, macro-F1 {f1:.3f}")


if __name__ == "__main__":
    main()
