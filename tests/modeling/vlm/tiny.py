"""Tiny random-weight checkpoints of each family's real model and processor classes."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from modeling.vlm.loading import without_video

SPECIAL = [
    "<pad>",
    "<end>",
    "<start>",
    "<image>",
    "<video>",
    "<open>",
    "<close>",
    "<fake_token_around_image>",
    "<global-img>",
    "<end_of_utterance>",
    "<|image|>",
    "<|begin_of_video|>",
    "<|end_of_video|>",
]
WORDS = [*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet())]
IDS = {word: number for number, word in enumerate(WORDS)}
TEXT = {
    "vocab_size": len(WORDS),
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    # Large enough that an answer depends on the image and on positions.
    "initializer_range": 0.3,
    "pad_token_id": IDS["<pad>"],
    "eos_token_id": IDS["<end>"],
    "bos_token_id": IDS["<start>"],
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
IMAGE = {"image_token_id": IDS["<image>"]}


def template(image):
    return (
        "<start>User:{% for part in messages[0].content %}"
        "{% if part.type == 'image' %}" + image + "{% else %}{{ part.text }}{% endif %}"
        "{% endfor %}<end>Assistant:"
    )


def tokenizer(**named):
    core = Tokenizer(models.BPE(IDS, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(SPECIAL)
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        eos_token="<end>",
        pad_token="<pad>",
        extra_special_tokens={"image_token": "<image>", "video_token": "<video>", **named},
    )


def idefics3():
    vision = VISION | {"image_size": 32, "patch_size": 4, "initializer_range": 0.3}
    config = hf.Idefics3Config(
        text_config=TEXT, vision_config=vision, scale_factor=2, pad_token_id=0, **IMAGE
    )
    images = hf.Idefics3ImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = hf.Idefics3Processor(
        images, tokenizer(), image_seq_len=16, chat_template=template("<image>")
    )
    return config, processor


def smolvlm():
    vision = VISION | {"image_size": 32, "patch_size": 4, "initializer_range": 0.3}
    config = hf.SmolVLMConfig(
        text_config=TEXT, vision_config=vision, scale_factor=2, pad_token_id=0, **IMAGE
    )
    images = hf.SmolVLMImageProcessorPil(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = without_video(hf.SmolVLMProcessor)(
        images, tokenizer(), images, image_seq_len=16, chat_template=template("<image>")
    )
    return config, processor


def qwen2_5_vl():
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
    vision = {"depth": 2, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
    config = hf.Qwen2_5_VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | {"out_hidden_size": 32, "fullatt_block_indexes": [1]},
        vision_start_token_id=IDS["<open>"],
        **IMAGE,
    )
    processor = without_video(hf.Qwen2_5_VLProcessor)(
        hf.Qwen2VLImageProcessorPil(),
        tokenizer(),
        hf.Qwen2VLImageProcessorPil(),
        chat_template=template("<open><image><close>"),
    )
    return config, processor


def glm4v():
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
    vision = {"depth": 2, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
    config = hf.Glm4vConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | {"out_hidden_size": 32},
        **IMAGE,
    )
    processor = without_video(hf.Glm4vProcessor)(
        hf.Glm4vImageProcessorPil(),
        tokenizer(),
        hf.Glm4vImageProcessorPil(),
        chat_template=template("<open><image><close>"),
    )
    return config, processor


def internvl():
    config = hf.InternVLConfig(
        text_config=TEXT | {"model_type": "qwen2"},
        vision_config=VISION | {"image_size": [24, 24], "patch_size": [4, 4]},
        **IMAGE,
    )
    processor = without_video(hf.InternVLProcessor)(
        hf.GotOcr2ImageProcessorPil(size={"height": 24, "width": 24}),
        tokenizer(
            start_image_token="<open>", end_image_token="<close>", context_image_token="<image>"
        ),
        hf.GotOcr2ImageProcessorPil(),
        image_seq_length=9,
        chat_template=template("<image>\n"),
    )
    return config, processor


def minicpmv4_6():
    hybrid = {
        "model_type": "qwen3_5_text",
        "layer_types": ["linear_attention", "full_attention"],
        "head_dim": 16,
        "linear_key_head_dim": 8,
        "linear_value_head_dim": 8,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 2,
    }
    config = hf.MiniCPMV4_6Config(
        text_config=TEXT | hybrid,
        vision_config=VISION | {"patch_size": 14},
        insert_layer_id=0,
        **IMAGE,
    )
    marks = {
        f"{name}_{side}_token": mark
        for name in ("image", "slice", "image_id")
        for side, mark in (("start", "<open>"), ("end", "<close>"))
    }
    processor = without_video(hf.MiniCPMV4_6Processor)(
        hf.MiniCPMV4_6ImageProcessorPil(scale_resolution=168),
        hf.MiniCPMV4_6ImageProcessorPil(),
        tokenizer(**marks),
        chat_template=template("<image>\n"),
    )
    return config, processor


BUILDERS = {
    each.__name__: each for each in (idefics3, smolvlm, qwen2_5_vl, glm4v, internvl, minicpmv4_6)
}


def save_checkpoint(family, folder):
    torch.manual_seed(0)
    config, processor = BUILDERS[family]()
    model = hf.AutoModelForImageTextToText.from_config(config)
    model.generation_config.eos_token_id = IDS["<end>"]
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
