"""Find the evidence, paint it out, and encode again."""
