"""PrivLEX: a privacy classifier that explains itself in legal personal-data concepts."""
