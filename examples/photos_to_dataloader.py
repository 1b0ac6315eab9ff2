"""From a folder of photographs to a PyTorch DataLoader. Run it again once people have reviewed.

PAIRVEIL_TOKEN=… python examples/photos_to_dataloader.py http://127.0.0.1:8000 photos v1
"""

import os
import sys
from pathlib import Path

from torch.utils.data import DataLoader

from pairveil.client import Client


def main(url: str, photos: str, out: str) -> None:
    dataset = Client(url, os.environ["PAIRVEIL_TOKEN"]).dataset("main")
    records = [{"id": path.stem, "image": path} for path in sorted(Path(photos).iterdir())]
    outcome = dataset.add_records(records, source="lab")
    print(f"{outcome.created} new, {outcome.unchanged} known, {len(outcome.refused)} refused")

    if not dataset.stats()["eligible"]:
        print(f"Label them at {url}/d/main/review/, and run this again.")
        return
    print(dataset.labels().value_counts(["attribute", "value"]))

    release = dataset.export(Path(out).name, out)
    for batch in DataLoader(release.split(seed=0).train, batch_size=8, shuffle=True):
        print(batch["image"].shape, batch["question"], batch["targets"])


if __name__ == "__main__":
    main(*sys.argv[1:])
