"""Records made of noise, and a way to run commands."""

import io
import json
from contextlib import redirect_stdout

from modeling.cli import main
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
    from modeling.defences.tgap.training import Record

    return [
        Record(
            example(str(n), location=PLACES[n % 2]), source.encode(noise(n)), {"location": n % 2}
        )
        for n in range(count)
    ]


def command(*arguments):
    """The exit status and the JSON output of a modeling command."""
    with redirect_stdout(io.StringIO()) as output:
        status = main([*map(str, arguments), "--json"])
    return status, json.loads(output.getvalue())
