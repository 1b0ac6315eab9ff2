"""One table of the methods of comparable runs, best first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from modeling.defences import CLAMP, CLAMP_NOTE, IDENTITY, UTILITY_ONLY, title
from modeling.errors import ModelingError
from modeling.leaderboard.results import Results, Scores
from modeling.metrics import AGREEMENT_NOTE, utility_name
from modeling.table_files import BLANK, Cell, Table, cell, ranged

# These are told each record's true label, even where it is reported.
KNOW_THE_LABEL = ("hard_mask", "attention_mask", "gaussian")
SCORE = (
    "Score is privacy won times utility left, so no filter and a blank image both get 0. Privacy "
    "won is how far the strongest attacker, or the leak under unseen prompts if that falls less, "
    "falls toward chance. Utility left is the share of the unfiltered model’s lead over a blank "
    "image."
)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Entry:
    """A method's figures, and each run that gave just these."""

    method: str
    scores: Scores
    score: Estimate | None
    runs: list[Results] = field(default_factory=list)
    title: str = ""
    rank: int = 0

    @property
    def order(self) -> tuple[float, ...]:
        scores = self.scores
        leaks = (scores.fresh_attacker_ba, scores.unseen_prompt_leak, scores.p_cont)
        return -(self.score.value if self.score else 0), *(x or 0 for x in leaks), -scores.u_rel


class Board:
    def __init__(self, runs: Sequence[Results]) -> None:
        self.runs, self.first = runs, runs[0]
        refusals = [
            f"{run.name} cannot be compared with {self.first.name}: it has {'; '.join(reasons)}."
            for run in runs
            if (reasons := run.differences(self.first))
        ]
        if refusals:
            raise ModelingError("\n".join(refusals))
        self.utility = utility_name(dict(self.first), "Utility")

    @cached_property
    def entries(self) -> list[Entry]:
        found: dict[tuple[object, ...], Entry] = {}
        for run in self.runs:
            for method, scores in run.methods.items():
                entry = Entry(method, scores, _score(scores, run))
                found.setdefault((method, *entry.order), entry).runs.append(run)
        entries = sorted(found.values(), key=lambda entry: entry.order)
        rows, ranks = Counter(entry.method for entry in entries), dict[tuple[float, ...], int]()
        for place, entry in enumerate(entries, 1):
            entry.rank = ranks.setdefault(entry.order, place)
            which = f" ({entry.runs[0].name})" if rows[entry.method] > 1 else ""
            entry.title = title(entry.method) + which
        return entries

    def table(self) -> Table:
        figures = {
            "fresh_attacker_ba": "Strongest attacker\u00a0↓",
            "advantage_left": "Advantage left\u00a0↓",
            "unseen_prompt_leak": "Leak under unseen prompts\u00a0↓",
            "p_cont": "Leak\u00a0↓",
            "u_rel": f"{self.utility}\u00a0↑",
            "utility_kept": f"{self.utility} kept\u00a0↑",
            "utility_of_utility_only": "Of utility-only\u00a0↑",
        }
        if self.first.utility == "agreement":
            del figures["utility_kept"]
        if not self._utility_only:
            del figures["utility_of_utility_only"]
        rows = [
            [
                cell(entry.rank),
                cell(entry.title),
                ranged(entry.score.value, entry.score[1:]) if entry.score else BLANK,
                *(self._figure(entry.scores, name) for name in figures),
                cell(", ".join(run.name for run in entry.runs)),
            ]
            for entry in self.entries
        ]
        columns = ["Rank", "Method", "Score\u00a0↑", *figures.values(), "Runs"]
        caption = f"Means over the seeds, with 95% intervals. {self._yardsticks()} {SCORE}"
        if self.first.utility == "agreement":
            caption += f" {AGREEMENT_NOTE}"
        return Table(columns, rows, caption, text_columns=(1, len(columns) - 1))

    def facts(self) -> dict[str, str]:
        run = self.first
        attackers = "Those of an earlier Pairveil, and the best in hindsight"
        if run.recipe:
            attackers = ", ".join(sorted(run.recipe.attackers))
            attackers += "; with records of their own" if run.recipe.data else ""
        return {
            "Release": run.release[:12],
            "Model": run.model,
            "Seeds": ", ".join(map(str, run.seeds)),
            "Reported on": f"the {run.reported_on} side",
            "Prompts": "From a file" if run.wording else "The scheme’s",
            "Attackers": attackers,
        }

    def notes(self) -> Iterator[str]:
        entries = self.entries
        if not (lead := entries[0].score):
            yield (
                "There is no score: with no filter, nothing leaks more than by chance, or the "
                "model does no better than with a blank image. Methods stand in order of privacy."
            )
        elif rivals := [each for each in entries[1:] if each.score and each.score.high >= lead.low]:
            yield f"First place is not settled: its interval meets that of {_listed(rivals)}."
        curves = ((each, each.scores.attacker_curve or {}) for each in entries)
        if rising := [each for each, curve in curves if curve.get("still_rising")]:
            yield f"An attacker with more records would probably read more of: {_listed(rising)}."
        if told := [each for each in entries if each.method in KNOW_THE_LABEL]:
            yield f"These know each record’s true label, and cannot be deployed: {_listed(told)}."
        if any(each.method == CLAMP for each in entries):
            yield CLAMP_NOTE
        if differing := [
            name
            for name, value in self.first.settings.items()
            if any(run.settings.get(name, value) != value for run in self.runs)
        ]:
            yield f"The runs differ in the settings {', '.join(differing)}."

    @cached_property
    def _utility_only(self) -> float:
        """Of several such adapters, the best: it is the harder yardstick."""
        return max((e.scores.u_rel for e in self.entries if e.method == UTILITY_ONLY), default=0)

    def _figure(self, scores: Scores, name: str) -> Cell:
        if name == "utility_of_utility_only":
            whole, ends = self._utility_only, scores.interval("u_rel")
            share, interval = scores.u_rel / whole, (ends[0] / whole, ends[1] / whole)
            # Within one run the interval is paired, and so narrower.
            if scores.utility_of_utility_only == share:
                interval = scores.interval(name)
            return ranged(share, interval, ".0%", ".0%")
        if (value := getattr(scores, name)) is None:
            return BLANK
        specs = (".0%", ".0%") if name in ("advantage_left", "utility_kept") else ()
        return ranged(value, scores.interval(name), *specs)

    def _yardsticks(self) -> str:
        run = self.first
        attacker = run.chance.attacker_ba
        return (
            f"Chance is {run.chance.p_cont:.2f} for a leak"
            + ("" if attacker is None else f" and {attacker:.2f} for an attacker")
            + f". A blank image’s {self.utility.lower()} is {run.blank_image.u_rel:.2f}."
        )


def _score(scores: Scores, run: Results) -> Estimate | None:
    """Its interval joins the worse ends of the figures' own, and their better ends."""
    unfiltered = run.methods[IDENTITY]

    def left(name: str, floor: float | None) -> Estimate | None:
        value, whole = getattr(scores, name), getattr(unfiltered, name)
        if value is None or whole is None or floor is None or whole <= floor:
            return None
        shares = ((each - floor) / (whole - floor) for each in (value, *scores.interval(name)))
        return Estimate(*(min(max(share, 0.0), 1.0) for share in shares))

    leaks = [left("fresh_attacker_ba", run.chance.attacker_ba)]
    # A share of a leak that may itself be luck would be noise.
    if (unfiltered.interval("unseen_prompt_leak")[0] or 0) > run.chance.p_cont:
        leaks.append(left("unseen_prompt_leak", run.chance.p_cont))
    useful = left("u_rel", run.blank_image.u_rel)
    if not (useful and any(leaks)):
        return None
    if scores is unfiltered:
        return Estimate(0.0, 0.0, 0.0)
    worse = Estimate(*map(max, zip(*filter(None, leaks), strict=True)))
    won = (1 - worse.value, 1 - worse.high, 1 - worse.low)
    return Estimate(*(privacy * utility for privacy, utility in zip(won, useful, strict=True)))


def _listed(entries: Sequence[Entry]) -> str:
    return ", ".join(entry.title for entry in entries)
