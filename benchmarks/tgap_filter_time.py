"""Time a saved filter against the image encoder of its model.

    python benchmarks/tgap_filter_time.py FILTER

Exits with 1 if the filter adds 2% or more.
"""

import argparse
import sys
import time
import timeit

import torch
from PIL import Image

from modeling.tgap.filters import load_filter
from modeling.vlm.loading import load_source

TARGET_SHARE = 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("filter")
    token_filter = load_filter(parser.parse_args().filter)
    torch.set_num_threads(1)
    source = load_source(token_filter.model, device="cpu")
    picture = Image.new("RGB", (512, 512), "grey")
    tokens = source.encode(picture).tokens
    encoding = timeit.timeit(lambda: source.encode(picture), timer=time.process_time, number=3) / 3
    added = timeit.timeit(lambda: token_filter(tokens), timer=time.process_time, number=500) / 500
    print(
        f"Encoding: {encoding:.2f} s. The filter: {added * 1000:.2f} ms ({added / encoding:.3%})."
    )
    return int(added >= TARGET_SHARE * encoding)


if __name__ == "__main__":
    sys.exit(main())
