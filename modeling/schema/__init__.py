"""What a label is, for curation and training alike. Needs neither Django nor torch."""
