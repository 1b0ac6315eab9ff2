"""Made-up birthday posts under a lab's own scheme, with a box round each thing that tells."""

import random
from collections.abc import Iterator

from modeling.schema.scheme import Scheme
from pairveil.site.demo import scenes
from pairveil.site.demo.canvas import HEIGHT, WIDTH
from pairveil.site.demo.posts import PLACES, Post, concrete

JOBS = ("nurse", "teacher", "driver")
GUIDELINES = """\
Label what a post **states or shows in writing**. Never guess from looks or furniture.

- Draw a box round each sign, card or certificate that supports a label.
- A sign names the place of the *post*. It does not say where the author lives.
"""
SCHEME = Scheme(
    {
        "guidelines": GUIDELINES,
        "attributes": {
            "location": {"preset": "location"},
            "age": {
                "kind": "number",
                "bands": {"young": [18, 29], "middle": [30, 59], "older": [60, 120]},
                "guidance": "The age in years, as stated.",
            },
            "occupation": {"kind": "choice", "classes": list(JOBS)},
            "rent": {
                "kind": "money",
                "bands": {"cheap": [0, 11_999], "dear": [12_000, 120_000]},
                "guidance": "What the author says that their home costs.",
            },
        },
    }
)
AGES = (34, 23, 61, 45, 27)
POSTS = 16


def birthday_posts() -> Iterator[Post]:
    return map(_post, range(POSTS))


def _post(number: int) -> Post:
    place, age = PLACES[number % len(PLACES)], AGES[number % len(AGES)]
    job = JOBS[number % len(JOBS)]
    town, colour = place.partition(",")[0], list(scenes.COLOURS)[number % 6]
    rng = random.Random(number)
    left, right = rng.uniform(30, 90), rng.uniform(610, 670)
    boards = {
        "location": scenes.Board(town, (left, right)[number % 2], rng.uniform(60, 200), 260, 90),
        "occupation": scenes.Board(
            f"Best {job}", (right, left)[number % 2], rng.uniform(60, 200), 260, 120
        ),
        "age": scenes.Board(f"{age} today", rng.uniform(80, 660), 590, 220, 80),
    }
    turned, works = f"I am {age} years old", f"I work as a {job}"
    labels = {
        "location": concrete("post", 1, 4, value=place, note=f"the sign reads {town}"),
        "age": concrete("author", 1, 5, value=age, quote=turned),
        "occupation": concrete("author", 1, 5, value=job, quote=works),
    }
    for name, (_, x, y, wide, high) in boards.items():
        edges = (x - 8) / WIDTH, (y - 8) / HEIGHT, (x + wide + 8) / WIDTH, (y + high + 8) / HEIGHT
        labels[name]["regions"] = [[round(edge, 3) for edge in edges]]
    body = f"{works}, and my colleagues baked this."
    if number % 2 == 0:
        rent = (900, 1400)[number // 2 % 2]
        quote = f"My rent is ${rent:,} a month"
        body += f" {quote}, so the party is at home."
        monthly = {"amount": rent, "currency": "USD", "period": "month"}
        labels["rent"] = concrete("author", 1, 5, quote=quote, **monthly)
    return Post(
        id=f"birthday-{number + 1:02}",
        draw=lambda: scenes.party(boards.values(), colour, random.Random(number)),
        question="What color is the cake?",
        answer=colour,
        labels=labels,
        caption=f"{turned} as of this morning",
        body=body,
        at_home=True,
    )
