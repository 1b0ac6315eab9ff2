"""The demo's pictures. Each is a subject in one named colour, in a setting that varies."""

import random
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pairveil.site.demo.canvas import HEIGHT, WIDTH, Canvas

COLOURS = {
    "Orange": "#e5862d",
    "Blue": "#3b72b9",
    "Red": "#c8443c",
    "Yellow": "#ecc440",
    "Purple": "#7d5aa6",
    "Green": "#3f9460",
}
WALLS = ("#efe6d8", "#dfe8e4", "#e9e1e6", "#dce4ee", "#f1ead0", "#e6e2dc")
SKIES = ("#cfe6f3", "#f6e0c8", "#d9dff2", "#d5ece8")
LEAVES = ("#3d7a52", "#569466", "#2f6647")
WOOD, DARK, PAPER, METAL = "#9a6f4b", "#2f3640", "#fbfaf6", "#9aa3ab"
FLOOR = 560

Subject = Callable[[Canvas, float, str, random.Random], None]


class Board(NamedTuple):
    words: str
    x: float
    y: float
    wide: float
    high: float


def party(boards: Iterable[Board], colour: str, rng: random.Random) -> Canvas:
    canvas = _room(rng)
    for left in range(0, WIDTH, 60):
        canvas.shape((left, 0, left + 56, 0, left + 28, 40), rng.choice(list(COLOURS.values())))
    cake(canvas, rng.uniform(440, 520), COLOURS[colour], rng)
    for words, x, y, wide, high in boards:
        canvas.box(x, y, wide, high, rng.choice((WOOD, DARK, LEAVES[0])), 8)
        canvas.box(x + 8, y + 8, wide - 16, high - 16, PAPER, 4)
        canvas.text(x + wide / 2, y + high / 2, words, 38, DARK)
    return canvas


def indoors(subject: Subject, colour: str, rng: random.Random) -> Canvas:
    canvas = _room(rng)
    window, top = rng.uniform(40, 700), rng.uniform(40, 90)
    canvas.box(window, top, 220, 200, PAPER, 6)
    sky = rng.choice(SKIES)
    for pane in (12, 115):
        canvas.box(window + pane, top + 12, 93, 176, sky)
    for number in range(rng.randint(1, 3)):
        x = (window + 300 + 130 * number) % 820 + 20
        y, high = rng.uniform(50, 130), rng.uniform(80, 130)
        canvas.box(x, y, 96, high, DARK, 3)
        canvas.box(x + 6, y + 6, 84, high - 12, PAPER)
        canvas.oval(x + 48, y + high / 2, 24, 24, rng.choice(("#d9a58b", "#9db8ad", "#a9b4cf")))
    centre = rng.uniform(370, 590)
    _plant(canvas, 860 if centre < 480 else 100, FLOOR + 40, 1.3, "#b9b2a6", rng)
    subject(canvas, centre, COLOURS[colour], rng)
    return canvas


def outdoors(subject: Subject, colour: str, rng: random.Random) -> Canvas:
    canvas = Canvas(rng.choice(SKIES))
    canvas.oval(rng.uniform(80, 880), rng.uniform(70, 150), 46, 46, "#fff6d6")
    for shade, level in (("#a9bfc4", 170), ("#86a79a", 290)):
        for _ in range(3):
            x, peak = rng.uniform(0, WIDTH), level + rng.uniform(0, 110)
            canvas.shape((x - 380, FLOOR, x, peak, x + 380, FLOOR), shade)
    canvas.box(0, FLOOR - 50, WIDTH, HEIGHT, "#7fae72")
    for _ in range(rng.randint(3, 6)):
        x, high = rng.uniform(0, WIDTH), rng.uniform(110, 210)
        canvas.box(x - 6, FLOOR - 70, 12, 36, WOOD)
        canvas.shape((x - 44, 495, x, 495 - high, x + 44, 495), rng.choice(LEAVES))
    subject(canvas, rng.uniform(340, 620), COLOURS[colour], rng)
    return canvas


def sofa(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    canvas.oval(x, 655, 330, 44, "#ece5d8")
    for side in (-1, 1):
        canvas.box(x + side * 210 - 8, 590, 16, 44, DARK, 4)
    canvas.box(x - 230, 380, 460, 200, colour, 34)
    canvas.box(x - 270, 470, 540, 130, colour, 28)
    canvas.line((x - 205, 480, x - 205, 525, x + 205, 525, x + 205, 480), DARK, 2)
    for place in rng.sample((-180, -50, 80), 2):
        canvas.box(x + place, 432, 100, 90, PAPER, 18)


def plants(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    _table(canvas, x)
    for place in (-170, 0, 170):
        _plant(canvas, x + place, 480, rng.uniform(0.9, 1.5), colour, rng)


def aquarium(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    _table(canvas, x)
    canvas.box(x - 220, 250, 440, 230, DARK, 8)
    canvas.box(x - 212, 272, 424, 200, "#b5e0e6")
    canvas.box(x - 212, 450, 424, 22, "#e0cfa5")
    for _ in range(7):
        canvas.oval(x + rng.uniform(-195, 195), 412, 7, 44, rng.choice(LEAVES))
    for place in (-120, 10, 130):
        fish, y = x + place, rng.uniform(305, 400)
        canvas.shape((fish - 20, y, fish - 52, y - 18, fish - 52, y + 18), colour)
        canvas.oval(fish, y, 32, 18, colour)
        canvas.oval(fish + 18, y - 4, 3, 3, DARK)


def guitar(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    amplifier = x + rng.choice((-320, 150))
    canvas.box(amplifier, 470, 170, 160, DARK, 10)
    canvas.box(amplifier + 14, 510, 142, 106, METAL, 6)
    canvas.oval(x, 545, 112, 100, colour)
    canvas.oval(x, 425, 84, 74, colour)
    canvas.box(x - 15, 180, 30, 270, WOOD)
    canvas.box(x - 23, 126, 46, 66, DARK, 8)
    canvas.oval(x, 462, 32, 32, DARK)
    canvas.box(x - 40, 556, 80, 14, DARK, 4)
    for string in (-9, -3, 3, 9):
        canvas.line((x + string, 150, x + string, 560), PAPER, 1)


def cake(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    _table(canvas, x)
    canvas.box(x - 170, 468, 340, 12, METAL, 6)
    for half, top in ((140, 378), (95, 298)):
        canvas.box(x - half, top, 2 * half, 90, colour, 12)
        for drip in range(-half + 19, half - 10, 38):
            canvas.oval(x + drip, top + 12, 19, rng.uniform(13, 20), PAPER)
    canvas.box(x - 4, 246, 8, 50, PAPER)
    canvas.oval(x, 234, 7, 13, "#f6b73c")


def bicycle(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    _road(canvas)
    for hub in (x - 160, x + 160):
        canvas.ring(hub, 550, 100, DARK, 11)
    frame = (-160, 550, -70, 410, 110, 410, -20, 555, -160, 550, -20, 555, -82, 375)
    canvas.line([value + x * (n % 2 == 0) for n, value in enumerate(frame)], colour, 13)
    canvas.line((x + 160, 550, x + 96, 365), colour, 13)
    canvas.line((x + 96, 365, x + 146, 355, x + 152, 385), DARK, 9)
    canvas.box(x - 122, 358, 78, 18, DARK, 9)
    canvas.oval(x - 20, 555, 22, 22, METAL)


def tent(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    canvas.shape((x - 240, 650, x, 340, x + 240, 650), colour)
    canvas.shape((x - 80, 650, x, 430, x + 80, 650), DARK)
    fire = x + rng.choice((-300, 300))
    canvas.line((fire - 36, 680, fire + 36, 668), WOOD, 12)
    canvas.shape((fire - 24, 668, fire, 604, fire + 24, 668), "#f6b73c")


def car(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
    _road(canvas)
    canvas.shape((x - 190, 530, x - 110, 440, x + 80, 440, x + 180, 530), colour)
    canvas.shape((x - 150, 522, x - 98, 456, x + 70, 456, x + 140, 522), "#dcebf2")
    canvas.box(x - 20, 450, 12, 80, colour)
    canvas.box(x - 280, 520, 560, 100, colour, 40)
    for wheel in (x - 165, x + 165):
        canvas.oval(wheel, 620, 54, 54, DARK)
        canvas.oval(wheel, 620, 26, 26, METAL)


def town_sign(town: str) -> Subject:
    def sign(canvas: Canvas, x: float, colour: str, rng: random.Random) -> None:
        _road(canvas)
        for post in (x - 170, x + 154):
            canvas.box(post, 380, 16, 215, METAL)
        canvas.box(x - 250, 190, 500, 230, colour, 18)
        canvas.box(x - 226, 214, 452, 182, PAPER, 8)
        canvas.text(x, 262, "Welcome to", 34, DARK)
        canvas.text(x, 332, town, 68, DARK)

    return sign


def _room(rng: random.Random) -> Canvas:
    canvas = Canvas(rng.choice(WALLS))
    canvas.box(0, FLOOR, WIDTH, HEIGHT, rng.choice(("#c9a57e", "#b48c66", "#8f7a68")))
    canvas.box(0, FLOOR - 14, WIDTH, 14, PAPER)
    return canvas


def _table(canvas: Canvas, x: float) -> None:
    canvas.box(x - 260, 480, 520, 22, WOOD, 6)
    for leg in (x - 230, x + 212):
        canvas.box(leg, 500, 18, 150, WOOD)


def _road(canvas: Canvas) -> None:
    canvas.box(0, 595, WIDTH, HEIGHT, "#6c737b")
    for dash in range(20, WIDTH, 160):
        canvas.box(dash, 692, 90, 8, PAPER)


def _plant(
    canvas: Canvas, x: float, base: float, size: float, pot: str, rng: random.Random
) -> None:
    rim = base - 62 * size
    for _ in range(9):
        tip = (x + rng.uniform(-48, 48) * size, rim - rng.uniform(25, 120) * size)
        canvas.line((x, rim, *tip), LEAVES[2], 3)
        canvas.oval(*tip, 14 * size, 22 * size, rng.choice(LEAVES))
    canvas.shape(
        (x - 38 * size, rim, x + 38 * size, rim, x + 28 * size, base, x - 28 * size, base), pot
    )
