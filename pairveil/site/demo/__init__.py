"""A small synthetic dataset with something to do at every stage."""
