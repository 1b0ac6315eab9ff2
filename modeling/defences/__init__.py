"""Ways to keep private attributes from a vision-language model."""
