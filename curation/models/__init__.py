from curation.models.datasets import Dataset, Membership, Role
from curation.models.records import Image, Record, Source, Tombstone

__all__ = ["Dataset", "Image", "Membership", "Record", "Role", "Source", "Tombstone"]
