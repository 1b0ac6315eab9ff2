"""The curation job of a whole team, timed through a running server. See docs/speed.md."""
