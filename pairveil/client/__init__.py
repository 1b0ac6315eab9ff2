"""Work with a running site from a script or a notebook. See `docs/client.md`."""

from pairveil.client.connection import ClientError
from pairveil.client.datasets import Client, Dataset
from pairveil.client.sending import Outcome

__all__ = ["Client", "ClientError", "Dataset", "Outcome"]
