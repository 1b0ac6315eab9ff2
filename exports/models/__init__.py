from exports.models.releases import Release
from exports.models.runs import ErasedImage, RunStep, TrainingRun

__all__ = ["ErasedImage", "Release", "RunStep", "TrainingRun"]
