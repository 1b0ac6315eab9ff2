class ModelingError(Exception):
    """A mistake that the user can mend. Its message says how, and is shown without a traceback.

    A page may show it too. `flag` is the option that mends it, which only a command names.
    """

    def __init__(self, message: str, *, flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag


def with_flag(error: Exception) -> str:
    """The error's message, for someone at the command line."""
    flag = getattr(error, "flag", "")
    return f"{error} See {flag}." if flag else str(error)
