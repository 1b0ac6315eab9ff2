"""The hardened filter: remove the evidence from the tokens, and then repair utility."""
