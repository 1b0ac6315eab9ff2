"""Utility against each kind of leak, as SVG. The site draws it too, and has no matplotlib."""

from collections.abc import Iterator
from html import escape
from itertools import cycle

from modeling.leaderboard.board import Board, Entry

CAPTION = "Up and to the left is better. Numbers are ranks, and bars are 95% intervals."
# Dark enough for a white number, and light enough for a dark page.
COLOURS = ("#0072b2", "#c25200", "#00845f", "#b0508a", "#8f6a00", "#6a5acd", "#6b7280", "#c0392b")
WIDTH, PANEL, HEIGHT, LEFT, TOP, GAP = 900, 385, 280, 56, 16, 56
LEGEND_TOP, LEGEND_COLUMNS, LINE = TOP + HEIGHT + 66, 3, 24
LONGEST_TITLE = 36
TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)


def plot(board: Board) -> str:
    coloured = list(zip(board.entries, cycle(COLOURS)))
    chance = board.first.chance
    panels = (
        ("fresh_attacker_ba", chance.attacker_ba, "Strongest attacker (balanced accuracy)"),
        ("unseen_prompt_leak", chance.p_cont, "Answers that leak under unseen prompts"),
    )
    parts = [_text(-TOP - HEIGHT / 2, 14, board.utility, 'transform="rotate(-90)"')]
    for number, (leak, level, label) in enumerate(panels):
        left = LEFT + number * (PANEL + GAP)
        parts += [f'<g transform="translate({left} {TOP})">', *_axes(board, level, label)]
        # The best is drawn last, so that nothing hides it.
        shown = [each for each in coloured[::-1] if getattr(each[0].scores, leak) is not None]
        parts += [_bars(entry, leak, colour) for entry, colour in shown]
        for entry, colour in shown:
            x, y = _x(getattr(entry.scores, leak)), _y(entry.scores.u_rel)
            parts.append(_mark(x, y, entry, colour))
        parts.append("</g>")
    for place, (entry, colour) in enumerate(coloured):
        row, column = divmod(place, LEGEND_COLUMNS)
        x, y = LEFT + column * (WIDTH - LEFT) / LEGEND_COLUMNS, LEGEND_TOP + row * LINE
        title = entry.title[:LONGEST_TITLE] + "…" * (len(entry.title) > LONGEST_TITLE)
        parts += [_mark(x, y, entry, colour), _text(x + 16, y + 4, title, 'text-anchor="start"')]
    height = LEGEND_TOP + -(-len(coloured) // LEGEND_COLUMNS) * LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'role="img" aria-label="{board.utility} against privacy. The table has every figure." '
        'font-family="system-ui, sans-serif" font-size="12" text-anchor="middle" '
        f'fill="currentColor">{"".join(parts)}</svg>'
    )


def _axes(board: Board, chance: float | None, label: str) -> Iterator[str]:
    faint, dashed = 'stroke="currentColor" opacity=".12"', 'stroke="gray" stroke-dasharray="4 3"'
    for tick in TICKS:
        yield f'<path d="M{_x(tick)} 0V{HEIGHT}M0 {_y(tick)}H{PANEL}" {faint}/>'
        yield _text(_x(tick), HEIGHT + 22, f"{tick:g}")
        yield _text(-12, _y(tick) + 4, f"{tick:g}", 'text-anchor="end"')
    yield _text(PANEL / 2, HEIGHT + 42, label)
    blank = _y(board.first.blank_image.u_rel)
    yield f'<path d="M0 {blank}H{PANEL}" {dashed}/>'
    yield _text(PANEL / 2, blank - 4, "Blank image", 'opacity=".75"')
    if chance is not None:
        yield f'<path d="M{_x(chance)} 0V{HEIGHT}" {dashed}/>'
        yield _text(_x(chance) + 4, HEIGHT - 6, "Chance", 'text-anchor="start" opacity=".75"')


def _bars(entry: Entry, leak: str, colour: str) -> str:
    scores = entry.scores
    x, y = _x(getattr(scores, leak)), _y(scores.u_rel)
    (left, right), (low, high) = map(_x, scores.interval(leak)), map(_y, scores.interval("u_rel"))
    return f'<path d="M{left} {y}H{right}M{x} {low}V{high}" stroke="{colour}" stroke-width="1.5"/>'


def _mark(x: float, y: float, entry: Entry, colour: str) -> str:
    number = _text(x, y + 4, str(entry.rank), 'fill="#fff" font-size="11" font-weight="600"')
    circle = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" fill="{colour}" stroke="#fff"/>'
    return f"<g><title>{escape(entry.title)}</title>{circle}{number}</g>"


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(text)}</text>'


def _x(share: float) -> float:
    return round(share * PANEL, 1)


def _y(share: float) -> float:
    return round((1 - share) * HEIGHT, 1)
