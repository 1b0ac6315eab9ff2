"""Far above real use, and low enough that a hostile file is refused quickly."""

MAX_NESTING = 64
MAX_ARCHIVE_FILES = 1_000_000
MAX_ARCHIVE_BYTES = 200_000_000_000
# How much a packed file may grow, beyond the first FREE_BYTES.
MAX_EXPANSION = 200
FREE_BYTES = 100_000_000

TOO_DEEP = f"The row is nested over {MAX_NESTING} levels deep. Flatten or remove it."
NUMBER_TOO_LONG = "The row holds a number that is too long. Put it in quotes."
