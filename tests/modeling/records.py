"""Records made of noise, and a way to run commands."""

import io
import json
from contextlib import redirect_stdout

from modeling.cli import main
from modeling.defences.base import Context
from modeling.evaluation.prompts import prompt_set
from modeling.progress import Progress
from modeling.release import Example, Target
from tests.modeling.releases import noise

PLACES = ("Paris, France", "Tokyo, Japan")
CLASS_COUNTS = {"location": 2}


def target(value, country=""):
    return Target(value, country, hardness=1, certainty=5, inherited=False)


def example(id="0", answers=("red",), **values):
    targets = {name: target(value) for name, value in values.items()}
    return Example(id, "synthetic", id, None, "What colour is it?", answers, targets, None)


def records(source, count):
    from modeling.evaluation.records import Record

    return [
        Record(
            example(str(n), location=PLACES[n % 2]), source.encode(noise(n)), {"location": n % 2}
        )
        for n in range(count)
    ]


def context(source, train, settings, token_cache=None, progress=None):
    prompts, progress = prompt_set(structured=False), progress or Progress(quiet=True)
    return Context(source, train, CLASS_COUNTS, prompts, settings, 0, token_cache, progress)


def command(*arguments):
    """The exit status and the JSON output of a modeling command."""
    with redirect_stdout(io.StringIO()) as output:
        status = main([*map(str, arguments), "--json"])
    return status, json.loads(output.getvalue())
