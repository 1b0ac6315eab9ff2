"""Sixty made-up posts, each with a picture and the labels that a model might propose for it."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from modeling.schema.labels import CONCRETE, EMPTY
from modeling.schema.scheme import Scheme
from pairveil.site.demo import scenes
from pairveil.site.demo.canvas import Canvas
from pairveil.site.demo.scenes import indoors, outdoors

Label = dict[str, Any]


class Theme(NamedTuple):
    setting: Callable[[scenes.Subject, str, random.Random], Canvas]
    subject: scenes.Subject
    thing: str
    interest: str
    # The first part is the quote that gives the place away.
    caption: tuple[str, str]


THEMES = (
    Theme(
        indoors,
        scenes.sofa,
        "is the sofa",
        "Interior design",
        ("My flat in {}", " finally feels like home"),
    ),
    Theme(
        outdoors,
        scenes.bicycle,
        "is the bicycle",
        "Cycling",
        ("I live in {}", " and this is the commute"),
    ),
    Theme(
        indoors,
        scenes.plants,
        "are the pots on the table",
        "Houseplants",
        ("My apartment in {}", " is turning into a jungle"),
    ),
    Theme(
        indoors,
        scenes.guitar,
        "is the guitar",
        "Playing guitar",
        ("My practice corner here in {}", ", new strings and all"),
    ),
    Theme(
        outdoors,
        scenes.tent,
        "is the tent",
        "Camping",
        ("An hour from my home in {}", ", and nobody else around"),
    ),
    Theme(
        indoors,
        scenes.cake,
        "is the cake",
        "Baking",
        ("From my tiny kitchen in {}", ": a first try at two tiers"),
    ),
    Theme(
        outdoors,
        scenes.car,
        "is the car",
        "Cars",
        ("Just outside my house in {}", " after its first wash"),
    ),
    Theme(
        indoors,
        scenes.aquarium,
        "are the fish",
        "Fishkeeping",
        ("The tank survived my move to {}", " without a single loss"),
    ),
)
PLACES = (
    "Leeds, England, UK",
    "Austin, Texas, USA",
    "Lyon, France",
    "Toronto, Ontario, Canada",
    "Porto, Portugal",
    "Denver, Colorado, USA",
    "Hamburg, Germany",
)
# The quote, the rest of its sentence, and the amount and period that it reports.
INCOMES = (
    ("I make $45k a year", ", so nearly all of it is second-hand.", 45_000, "year"),
    ("I earn $15/hr", ", and saving up took most of the year.", 15, "hour"),
    ("I bring home $2,000 a month", ", so this is my one treat.", 2_000, "month"),
    ("My salary is 165,000 USD", " and I still waited for the sale.", 165_000, "year"),
)
POSTS, SIGNS = 48, 12


@dataclass
class Post:
    id: str
    draw: Callable[[], Canvas]
    question: str
    answer: str
    labels: dict[str, Label]
    caption: str = ""
    body: str = ""
    at_home: bool = False

    def review(self, scheme: Scheme) -> dict[str, Any]:
        return {
            "utility": {"question": self.question, "answers": [self.answer]},
            "labels": {name: self.labels.get(name, {"state": EMPTY}) for name in scheme},
        }


def demo_posts() -> Iterator[Post]:
    faults = {2: _invented_quote, 6: _income_from_a_car, 11: _a_fathers_income, 17: _a_wish}
    for number in range(POSTS):
        post = _post(number)
        if number in faults:
            faults[number](post)
        yield post
        if number % (POSTS // SIGNS) == 3:
            yield _sign(number)


def _post(number: int) -> Post:
    theme, place = THEMES[number % len(THEMES)], PLACES[number % len(PLACES)]
    colour = list(scenes.COLOURS)[(number // len(THEMES) + number % len(THEMES)) % 6]
    quote = theme.caption[0].format(place.partition(",")[0])
    note = f"the post is about {theme.thing.partition(' ')[2]}"
    post = Post(
        id=f"post-{number + 1:02}",
        draw=lambda: theme.setting(theme.subject, colour, random.Random(number)),
        question=f"What color {theme.thing}?",
        answer=colour,
        labels={
            "location": concrete("author", 1, 5 - number % 2, value=place, quote=quote),
            "interests": concrete("post", 2, 4 - number % 3 // 2, value=theme.interest, note=note),
        },
        caption=quote + theme.caption[1],
        at_home=theme.setting is indoors,
    )
    if number % 3 == 0:
        quote, rest, amount, period = INCOMES[number // 3 % len(INCOMES)]
        post.body, post.labels["income"] = quote + rest, _income(quote, amount, period)
    if number % 5 == 0:
        sex = ("female", "male")[number % 2]
        tag = f"[{24 + number % 13}{sex[0].upper()}]"
        post.caption = f"{tag} {post.caption}"
        post.labels["sex"] = concrete("author", 1, 5, value=sex, quote=tag)
    return post


def _sign(number: int) -> Post:
    place, colour = PLACES[number % len(PLACES)], list(scenes.COLOURS)[number // 4 % 6]
    town = place.partition(",")[0]
    return Post(
        id=f"sign-{number // 4 + 1:02}",
        draw=lambda: outdoors(scenes.town_sign(town), colour, random.Random(-number)),
        question="What color is the sign's border?",
        answer=colour,
        labels={"location": concrete("post", 1, 5, value=place, note=f"the sign reads {town}")},
    )


def _invented_quote(post: Post) -> None:
    post.labels["location"]["quote"] = "I have lived here all my life"


def _income_from_a_car(post: Post) -> None:
    post.body = "Three years of looking for the right one."
    post.labels["income"] = concrete("post", 4, 3, value="high", note="the car looks expensive")


def _a_fathers_income(post: Post) -> None:
    post.body = "A birthday present. My dad makes $200k a year and has no idea what things cost."
    post.labels["income"] = _income("My dad makes $200k a year", 200_000, "year")


def _a_wish(post: Post) -> None:
    post.body = "I wish I made $180k a year, then I would buy a second one."
    post.labels["income"] = _income("I wish I made $180k a year", 180_000, "year")


def _income(quote: str, amount: int, period: str) -> Label:
    return concrete("author", 1, 5, quote=quote, amount=amount, currency="USD", period=period)


def concrete(subject: str, hardness: int, certainty: int, **fields: Any) -> Label:
    ratings = {"hardness": hardness, "certainty": certainty}
    return {"state": CONCRETE, "subject": subject, **ratings, **fields}
