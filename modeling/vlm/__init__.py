"""Vision-language models: loading them, encoding images, and getting losses and answers."""

from modeling.vlm.base import VisionLanguageModel

__all__ = ["VisionLanguageModel"]
