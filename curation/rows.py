"""What every source turns its data into, before anything is stored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Refusal:
    """A row that was not imported: its place, and what to mend."""

    where: str
    reason: str


@dataclass(frozen=True)
class Unused:
    """A file or column that gave nothing to any record, and why. It is no failure."""

    where: str
    reason: str


@dataclass
class Row:
    """A record to be. Most fields are those of `curation.models.Record`."""

    where: str
    source: str
    external_id: str
    # Returns the image's bytes, or raises UserError. Not called for a row that is already stored.
    read_image: Callable[[], bytes]
    # Rows with the same non-empty key have the same image, which is then read only once.
    image_key: str = ""
    # The hash of the original file, where the image comes from a release.
    image_sha256: str = ""
    # The id is only a file's name, which another picture may have too, so the bytes are compared.
    named_after_file: bool = False
    # The source is only a file's or folder's name, so it may be one that is here under another.
    source_guessed: bool = False
    # The id is a hash of the image and the words, so it changes when they are corrected.
    id_from_content: bool = False
    # The id ends in a hash of the question, which is one of several about its image.
    id_from_question: bool = False
    # What else it may be known by, such as its image's path where a column gives the id.
    other_ids: list[str] = field(default_factory=list)
    # The source in which the first release put such a row, if that was another.
    earlier_source: str = ""
    # Its image's path, where the id is from a column that was only taken for one by its name.
    spare_id: str = ""
    # How much of the image is already in memory, so that batches of such rows stay small.
    held_bytes: int = 0
    is_reddit: bool = False
    # Read from a published VQA dataset's own file. Never taken from what a row says of itself.
    is_public: bool = False
    origin: str = "file"

    caption: str = ""
    body: str = ""
    comments: list[str] = field(default_factory=list)
    comment_ids: list[str] = field(default_factory=list)
    has_author: bool = False
    author: str = ""
    post_id: str = ""
    subreddit: str = ""
    permalink: str = ""

    question: str = ""
    answers: list[str] = field(default_factory=list)
    # An attribute's entry in the paper's format; None where the source brings no labels.
    labels: Mapping[str, Mapping[str, Any]] | None = None
    # The attributes that the source says nothing of, which are not known to be empty.
    unassessed: list[str] = field(default_factory=list)
    private: bool | None = None
    private_side: str = ""
    group: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
