"""The most memory that the hardened filter's gate and the attackers take, on random tokens.

    python benchmarks/tgap_memory.py                  # the paper's size: 27 GB of disk, and hours
    python benchmarks/tgap_memory.py --pictures 400 --one-epoch     # 15 GB of disk

Tokens go through the token cache and the bank of filtered tokens, as in a run. No model is loaded,
so its weights come on top, and the bridge attacker is left out. Fails above 6 GB.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import torch
from PIL import Image

from modeling.attacks import ATTACKERS
from modeling.attacks.classifiers import Network
from modeling.defences.base import Context
from modeling.defences.hardened import training
from modeling.evaluation.records import Record
from modeling.experiment.attacking import Attacks
from modeling.progress import Progress
from modeling.release import Example
from modeling.settings import Settings
from modeling.vlm import token_bank
from modeling.vlm.packing import EncodedImage
from modeling.vlm.token_cache import TokenCache

LIMIT_GB = 6
CLASSES = {"location": 6}


def peak_gb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def measure(args: argparse.Namespace, folder: Path) -> None:
    def encode(picture: Image.Image) -> EncodedImage:
        slots = torch.arange(args.tokens)
        tokens = torch.randn(args.tokens, args.width).bfloat16()
        return EncodedImage(tokens, slots.clone(), slots.clone(), slots[None].clone())

    def record(n: int) -> Record:
        Image.new("RGB", (1, 1), n % (args.pictures or args.records)).save(
            path := folder / f"{n}.png"
        )
        example = Example(str(n), "", str(n), path, "", (), {}, None)
        return Record(example, cache.reader(path), {name: n % k for name, k in CLASSES.items()})

    def done(step: str) -> None:
        print(f"{step:<10}{peak_gb():6.2f} GB{time.process_time():8.0f} s of CPU", flush=True)

    done("Imports")
    source = SimpleNamespace(encode=encode, fingerprint=list, device="cpu")
    cache, settings = TokenCache(folder, source), Settings()
    records = list(map(record, range(args.records)))
    done("Bank")
    fifth = args.records // 5
    test, validation, train = records[:fifth], records[fifth : 2 * fifth], records[2 * fifth :]
    tokens = token_bank.Lazy(lambda each: each.image.tokens, train)
    remover = training.learn_remover(
        tokens, [each.labels for each in train], CLASSES, settings, seed=0
    )
    done("Gate")
    context = Context(source, train, CLASSES, None, settings, 0, cache, Progress(quiet=True))
    attackers = {name: each.load() for name, each in ATTACKERS.items()}
    attacks = Attacks(context, attackers, None, test, validation)
    raw = (each.image for each in attacks.records)
    filtered = (each.with_tokens(remover(each.tokens.float()).bfloat16()) for each in raw)
    with token_bank.banked(filtered, folder) as images:
        attacks.run(images, with_yardsticks=True)
    done("Attackers")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"records": 3221, "tokens": 576, "width": 3584}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--pictures", type=int, help="less disk: records share so many raw files")
    parser.add_argument("--held-mb", type=int, help="tokens kept in memory, raw and filtered each")
    parser.add_argument("--folder", type=Path, help="on a disk; default: the temporary folder")
    parser.add_argument("--one-epoch", action="store_true", help="quicker: each fit makes one pass")
    args = parser.parse_args()
    if args.one_epoch:
        training.EPOCHS, training.LEAST_STEPS, fit = 1, 1, Network.fit
        Network.fit = lambda net, x, plan, *more: fit(net, x, plan._replace(epochs=1), *more)
    if args.held_mb is not None:
        token_bank.HELD_BYTES = args.held_mb * 2**20
    print(f"The bank holds {args.records * args.tokens * args.width * 2 / 1e9:.2f} GB.")
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        measure(args, Path(folder))
    return int(peak_gb() > LIMIT_GB)


if __name__ == "__main__":
    sys.exit(main())
