"""Score a dataset's images with PrivLEX, and use the scores in browsing and review."""
