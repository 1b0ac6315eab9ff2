"""A tiny CLIP with random weights, and pictures that even it can tell apart."""

import string

from PIL import Image

from tests import needs
from tests.modeling.releases import noise, record, write_release

SIZES = {"train": 24, "validation": 12, "test": 12}


def tiny_clip(folder, seed=0):
    torch, transformers = needs.module("torch"), needs.module("transformers")
    letters = string.ascii_lowercase + string.digits + string.punctuation
    tokens = ["<|startoftext|>", "<|unknown|>", "<|pad|>", "<|endoftext|>"]
    tokens += [*letters, *(f"{each}</w>" for each in letters)]
    tower = {"hidden_size": 32, "intermediate_size": 32}
    tower |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.CLIPConfig(
        text_config=tower | {"vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 3},
        vision_config=tower | {"image_size": 32, "patch_size": 16},
        projection_dim=16,
    )
    torch.manual_seed(seed)
    transformers.CLIPModel(config).save_pretrained(folder)
    transformers.CLIPProcessor(
        transformers.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32),
        transformers.CLIPTokenizer(
            vocab={token: number for number, token in enumerate(tokens)},
            merges=[],
            unk_token="<|unknown|>",
        ),
    ).save_pretrained(folder)
    return folder


def picture(seed, private):
    """Reddish if private, else bluish."""
    tint = Image.new("RGB", (32, 32), "red" if private else "blue")
    return Image.blend(tint, noise(seed), 0.4)


def labelled_release(folder, is_private=lambda side, n: n % 3 == 0, sizes=SIZES, **options):
    sides = {side: [f"{side}-{n}" for n in range(size)] for side, size in sizes.items()}
    labels = {id: is_private(side, n) for side, ids in sides.items() for n, id in enumerate(ids)}
    images = {id: picture(id, private) for id, private in labels.items()}
    records = [record(id, private=private) for id, private in labels.items()]
    images |= options.pop("images", {})
    return write_release(folder, records, images=images, privlex=sides, **options)
