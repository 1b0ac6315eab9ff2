"""TGAP: a small learned filter on the visual tokens of a frozen vision-language model."""
