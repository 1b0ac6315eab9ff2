"""Asking a model questions, and scoring its answers and the attackers' predictions."""
