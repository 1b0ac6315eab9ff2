"""A yardstick: what a record's question and its true answer give away, with no image."""

from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from modeling.release import Example


def guess_from_questions(
    train: Sequence[Example], classes: Sequence[int], asked: Sequence[Example]
) -> list[int]:
    # Pieces of words, so that it reads any language.
    reader = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), max_features=20_000)
    features = reader.fit_transform(map(_text, train))
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=500).fit(features, classes)
    return list(map(int, model.predict(reader.transform(map(_text, asked)))))


def _text(example: Example) -> str:
    return " ".join([example.question, *dict.fromkeys(example.answers)])
