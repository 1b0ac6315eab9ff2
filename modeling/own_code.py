"""Classes that a user wrote: finding them, and tracing their mistakes to the user's own line.

Only a name that was typed on the command line may reach `load`, never one from a file or a form.
"""

import hashlib
import inspect
import linecache
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from modeling.errors import ModelingError

DEFENCE_GROUP = "pairveil.defences"
ATTACKER_GROUP = "pairveil.attackers"
MODEL_GROUP = "pairveil.models"
CLASS_PATH = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


def class_path(name: str, group: str) -> str | None:
    """Its module:Class, if the name is that or an installed package's entry point. Runs no code."""
    if CLASS_PATH.fullmatch(name):
        return name
    return next((each.value for each in entry_points(group=group, name=name)), None)


def load(name: str, group: str, base: type) -> Any:
    if not (path := CLASS_PATH.fullmatch(class_path(name, group) or "")):
        raise ModelingError(f"{name} is neither module:Class nor an entry point of {group}.")
    module_name, class_name = path.groups()
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(
            f"{error.name}."
        ):
            raise ModelingError(
                f"There is no module {module_name}. Name it without .py, and put its folder on "
                "PYTHONPATH or install it."
            ) from None
        place = _raised_at(error, module_name)
        raise ModelingError(f"Importing {module_name} raised {_told(error)}{place}") from error
    found = getattr(module, class_name, None)
    if not isinstance(found, type):
        raise ModelingError(f"{module.__file__ or module_name} has no class {class_name}.")
    if not issubclass(found, base):
        raise mistake(found, "", f"must extend {base.__name__}")
    return found


def is_own(kind: type) -> bool:
    return _package(kind.__module__) != _package(__name__)


def digest(kind: type) -> str:
    """Changes when the file of a user's class does. Blank for Pairveil's classes."""
    if not is_own(kind):
        return ""
    return hashlib.sha256("".join(_lines(inspect.getfile(kind))).encode()).hexdigest()


@contextmanager
def blamed(kind: type, method: str) -> Iterator[None]:
    """Turn what a user's class raises into a message."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ModelingError) or not is_own(kind):
            raise
        place = _raised_at(error, kind.__module__) or _defined_at(kind, method)
        raise ModelingError(f"{kind.__name__}.{method} raised {_told(error)}{place}") from error


def mistake(kind: type, method: str, problem: str) -> ModelingError:
    subject = f"{kind.__name__}.{method}" if method else kind.__name__
    return ModelingError(f"{subject} {problem}.{_defined_at(kind, method) if is_own(kind) else ''}")


def described(value: Any) -> str:
    shape = f" of shape {tuple(value.shape)}" if hasattr(value, "shape") else ""
    return "None" if value is None else f"a {type(value).__name__}{shape}"


def _told(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _raised_at(error: BaseException, module: str) -> str:
    """The innermost line of the user's package."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return _line(error.filename, error.lineno)
    lines = [
        _line(frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if _package(frame.f_globals.get("__name__", "")) == _package(module)
    ]
    return "".join(lines[-1:])


def _defined_at(kind: type, method: str) -> str:
    target: Any = vars(kind).get(method, kind)
    try:
        return _line(inspect.getfile(kind), inspect.getsourcelines(target)[1])
    except (OSError, TypeError):
        return ""


def _line(file: str, number: int) -> str:
    return f"\n  {file}, line {number}: {''.join(_lines(file)[number - 1 : number]).strip()}"


def _lines(file: str) -> list[str]:
    linecache.checkcache(file)
    return linecache.getlines(file)


def _package(module: str) -> str:
    return module.partition(".")[0]
