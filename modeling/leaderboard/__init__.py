"""Rank the methods of finished runs, from their metrics.json alone. Needs no ml extra."""
