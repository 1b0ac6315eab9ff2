"""Attackers that read private attributes from tokens."""
