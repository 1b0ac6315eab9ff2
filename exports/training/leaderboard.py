"""Which of a release's finished runs stand on one leaderboard."""

from dataclasses import dataclass, field

from exports.models import Release, TrainingRun
from exports.training import files
from exports.training.services import runs_of
from modeling.errors import ModelingError
from modeling.leaderboard.board import Board
from modeling.leaderboard.results import Results
from pairveil.core.errors import UserError

MOST_RUNS = 50


@dataclass
class Standings:
    """The board of the chosen run, and why each other run is not on it."""

    board: Board | None = None
    runs: list[TrainingRun] = field(default_factory=list)
    apart: list[tuple[TrainingRun, str]] = field(default_factory=list)
    unreadable: list[tuple[TrainingRun, str]] = field(default_factory=list)
    older: int = 0


def standings(release: Release, chosen: str) -> Standings:
    """`chosen` is a run's id. Without one that is found, it is the newest run."""
    runs = runs_of(release.dataset).filter(release=release, method=TrainingRun.Method.TGAP)
    runs = runs.exclude(finished_at=None)
    found, read = Standings(older=max(runs.count() - MOST_RUNS, 0)), {}
    for run in runs[:MOST_RUNS]:
        assert run.result, "it has finished"
        try:
            read[run] = Results.parse(files.read(run.result, files.METRICS), f"run {run.pk}")
        except (ModelingError, UserError) as error:
            found.unreadable.append((run, str(error)))
    if not read:
        return found
    first = min(read, key=lambda run: str(run.pk) != chosen)
    for run, results in read.items():
        if run.revision != first.revision:
            found.apart.append((run, "Records were erased from the release between the two."))
        elif reasons := results.differences(read[first]):
            found.apart.append((run, f"It has {'; '.join(reasons)}."))
        else:
            found.runs.append(run)
    found.board = Board([read[run] for run in found.runs])
    return found
