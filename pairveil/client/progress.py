import sys

from modeling.progress import Progress

_WIDTH = 30


class _NotebookProgress(Progress):
    """A notebook is no terminal, and takes no other control than a carriage return."""

    def report(self, name: str, done: int, total: int) -> None:
        bar = f"{'█' * (_WIDTH * done // total):░<{_WIDTH}} {done:,}/{total:,}" if total else done
        print(f"\r{name} {bar or ''}".ljust(79), end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        print(file=sys.stderr)


def progress_bar(is_shown: bool) -> Progress:
    if is_shown and "ipykernel" in sys.modules:
        return _NotebookProgress(quiet=True)
    return Progress(quiet=not is_shown)
