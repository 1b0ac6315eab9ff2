"""Other weights as a baseline, such as a model that was made to unlearn."""

from modeling.defences.base import Context, Defence
from modeling.evaluation.records import Record
from modeling.vlm.loading import load_source
from modeling.vlm.packing import EncodedImage
from modeling.vlm.source_model import SourceModel
from modeling.vlm.token_cache import TokenCache


def checkpoint_defence(model: str) -> type[Defence]:
    class Checkpoint(Defence):
        """It encodes and answers with no filter, and the attackers read its tokens."""

        def fit(self, context: Context) -> None:
            self.cache = TokenCache(context.token_cache.root, load_source(model, **context.loading))

        def protect(self, record: Record, context: Context) -> EncodedImage:
            return self.cache.image(record.path)

        def answering(self, context: Context) -> SourceModel:
            return self.cache.source

    return Checkpoint
