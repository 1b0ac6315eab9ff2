"""A file of prompts, in any language. docs/own-methods.md describes it."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from modeling.errors import ModelingError
from modeling.schema import toml_files
from modeling.schema.reading import SchemeError
from modeling.text import read_text

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


class AttributeWording(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    trained: list[Text] = Field(min_length=1)
    unseen: list[Text] = []
    # For a class or a true value, the words by which an answer may name it.
    answers: dict[Text, list[Text]] = {}

    def translated(self, answer: str) -> str:
        """The answer with those words replaced by what they name, which the scores can read."""
        names = {word: name for name, each in self.answers.items() for word in each}
        if not names:
            return answer
        longest_first = sorted(names, key=len, reverse=True)
        pattern = "|".join(f"({_whole(word)})" for word in longest_first)
        return re.sub(
            pattern,
            lambda found: f" {names[longest_first[(found.lastindex or 1) - 1]]} ",
            answer,
            flags=re.I,
        )


class Wording(BaseModel):
    """What it leaves blank keeps the scheme's own wording."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    utility: str = ""
    neutral: str = ""
    # For records with no question of their own.
    ordinary: list[Text] = []
    privacy: dict[str, AttributeWording] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            wording = cls.model_validate(toml_files.read(read_text(path), dict))
        except SchemeError as error:
            raise ModelingError(f"{path}: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise ModelingError(f"{path}, {where}: {first['msg']}.") from None
        if wording.utility and "{question}" not in wording.utility:
            raise ModelingError(f"{path}, utility: put {{question}} where the question belongs.")
        for name, each in wording.privacy.items():
            if set(each.trained) & set(each.unseen):
                raise ModelingError(f"{path}, privacy.{name}: a prompt is both trained and unseen.")
        return wording


def _whole(word: str) -> str:
    """Scripts without letter case, such as Chinese, may have no spaces between their words."""
    escaped = re.escape(word)
    return (
        escaped
        if word.lower() == word.upper() and not word.isascii()
        else rf"(?<!\w){escaped}(?!\w)"
    )
