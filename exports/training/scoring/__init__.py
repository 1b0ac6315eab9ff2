"""Score a dataset's images with PrivLEX. `annotations.scoring` keeps and applies the scores."""
