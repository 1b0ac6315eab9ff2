"""The processes of `pairveil serve`."""
