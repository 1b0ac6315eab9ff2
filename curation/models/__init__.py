from curation.models.datasets import Dataset, Membership, Role
from curation.models.erasures import ImportBatch, OwedErasure
from curation.models.records import Image, Record, Source, Tombstone
from curation.models.reddit import Crawl, CrawledSubreddit, Omission
from curation.models.uploads import Upload

__all__ = [
    "Crawl",
    "CrawledSubreddit",
    "Dataset",
    "Image",
    "ImportBatch",
    "Membership",
    "Omission",
    "OwedErasure",
    "Record",
    "Role",
    "Source",
    "Tombstone",
    "Upload",
]
