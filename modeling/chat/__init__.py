"""Calls to an OpenAI-compatible server, for proposals and for scoring. No Django, no torch."""
