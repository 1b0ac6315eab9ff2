"""The files of a release. Nothing here reads the database."""
