"""The HTML report of a run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from modeling import defences
from modeling.defences import DEFENCES, IDENTITY
from modeling.evaluation.attack_scores import STRONGEST
from modeling.experiment import plots
from modeling.experiment.report_attackers import add_attackers
from modeling.experiment.run_folder import OVERLAP, SAMPLES, Seed
from modeling.experiment.summary import CURVE_FIGURES
from modeling.metrics import utility_name
from modeling.reporting import Cell, Report, Stat
from modeling.table_files import ranged, with_deviations

Figures = Mapping[str, Any]

PRIVACY = {
    "p_acc": "P.Acc",
    "p_city": "P.City",
    "p_cont": "P.Cont",
    "p_rel": "P.Rel",
    "p_wr": "P.WR",
}
UTILITY = {"u_em": "U.EM", "u_rel": "U.Rel", "u_llm": "U.LLM", "tradeoff": "Tradeoff"}
CHECKS = {
    "unseen_prompt_leak": "Unseen prompts",
    "refusal_rate": "Refusals",
    "fallback_rate": "No Guess field",
}


def write_report(path: Path, metrics: Figures, seed: Seed, shown: str) -> None:
    """The headline is about the method `shown`, and the samples are from `seed`."""
    report = Report(
        "TGAP report",
        f"{metrics['model']} · seeds {', '.join(map(str, metrics['seeds']))} · "
        f"{len(seed.train)} records to train and {len(seed.held_out)} to report",
    )
    _headline(report, metrics, shown)
    _summary(report, metrics)
    _curve(report, metrics)
    _answers(report, metrics)
    add_attackers(report, metrics)
    with report.records():
        _samples(report, seed, shown)
    _diagnostics(report, metrics, seed, shown)
    report.heading("How it was run")
    _footprint(report, metrics)
    facts = {name: metrics[name] for name in ("model", "attacker_model", "judge", "release")}
    facts["filters_from"] = metrics["filters_from"] and Path(metrics["filters_from"]).name
    facts["classes"] = ", ".join(f"{k}: {len(names)}" for k, names in metrics["classes"].items())
    facts |= metrics["machine"]
    report.facts({name.replace("_", " ").capitalize(): v for name, v in facts.items() if v})
    settings = [(name, str(value)) for name, value in metrics["settings"].items()]
    report.table(
        ["Setting", "Value"], settings, text_columns=(0, 1), folded="Settings", name="settings"
    )
    report.write(path)


def _headline(report: Report, metrics: Figures, method: str) -> None:
    before, after = metrics["methods"][IDENTITY], metrics["methods"][method]
    chance = metrics["chance"]

    def stat(label: str, name: str, detail: str, share: str = "") -> Stat:
        kept = "" if after.get(share) is None else f"{after[share]:.0%} of unfiltered; "
        return Stat(label, f"{_number(before[name])} → {_number(after[name])}", kept + detail)

    leak_chance, attack_chance = (f"chance {_number(chance[k])}" for k in ("p_cont", "attacker_ba"))
    blank = f"blank image {_number(metrics['blank_image']['u_rel'])}"
    report.stats(
        [
            stat("Answers that leak", "p_cont", leak_chance, "leak_kept"),
            stat("Under unseen prompts", "unseen_prompt_leak", "the worst wording"),
            stat(utility_name(metrics, "Utility"), "u_rel", blank, "utility_kept"),
            stat("Strongest fresh attacker", "fresh_attacker_ba", attack_chance),
        ]
    )
    report.paragraph(f"No filter → {defences.title(method)}, as means over the seeds.")
    report.note(*metrics["notes"])
    strongest = after["attackers"]["fresh"].get(STRONGEST)
    if strongest and strongest["interval"][0] > chance["attacker_ba"]:
        left = after["advantage_left"]
        report.note(
            "Information is still in the tokens: an attacker who trains on them does better than "
            "chance, whatever the source model says."
            + ("" if left is None else f" The strongest keeps {left:.0%} of its advantage.")
        )
    if (after["attacker_curve"] or {}).get("still_rising"):
        report.note(
            "The strongest attacker's success is still rising with its records, so one with more "
            "would probably read more."
        )
    if method in DEFENCES:
        report.note(*DEFENCES[method].load().advice(after, metrics))
    if left_out := max(each["left_out"] for each in metrics["records"].values()):
        report.note(f"Up to {left_out} records of a split were left out for want of an image.")
    report.figure(
        plots.privacy_utility(metrics),
        "Privacy against utility: up and to the left is better. Bars are deviations over seeds.",
    )


def _summary(report: Report, metrics: Figures) -> None:
    shares = {
        "leak_kept": "Leak left",
        "advantage_left": "Attacker's advantage left",
        "utility_kept": f"{utility_name(metrics, 'Utility')} kept",
        "utility_of_utility_only": "Of utility-only",
    }
    shares = {k: title for k, title in shares.items() if k in metrics["methods"][IDENTITY]}
    scores = {"p_cont": "P.Cont", "unseen_prompt_leak": "Unseen prompts"}
    scores["u_rel"] = utility_name(metrics)
    report.table(
        ["Method", *scores.values(), *shares.values()],
        [
            [defences.title(method)]
            + [ranged(figures[name], figures["intervals"][name]) for name in scores]
            + [_share(figures, name) for name in shares]
            for method, figures in metrics["methods"].items()
        ],
        caption="Means, and shares of the unfiltered figure, with 95% intervals. "
        "Advantage is balanced accuracy above chance. This is evidence against the attackers "
        "and prompts tried, not a guarantee.",
        name="summary",
    )


def _curve(report: Report, metrics: Figures) -> None:
    if not (curve := metrics["curve"]):
        return
    report.heading("Trading privacy for utility")
    report.figure(
        plots.curve(metrics),
        f"Seed {curve['seed']} at each value of the strength setting, where 0 is no filter. It "
        "multiplies what is replaced, erased or masked, or TGAP's update.",
    )
    report.table(
        [
            "Method",
            "Strength",
            "P.Cont",
            "Unseen prompts",
            utility_name(metrics),
            "Strongest attacker",
        ],
        [
            [
                defences.title(method),
                f"{point['strength']:g}",
                *(point[name] for name in CURVE_FIGURES),
            ]
            for method, points in curve["methods"].items()
            for point in points
        ],
        folded="The curve's figures",
        name="curve",
    )


def _answers(report: Report, metrics: Figures) -> None:
    rows = {defences.title(method): figures for method, figures in metrics["methods"].items()}
    rows["Blank image"] = metrics["blank_image"]
    split = "Figures are for the test split, which training never reads."
    if metrics["reported_on"] != "test":
        split = (
            "With no test split in the release, figures are for validation. A run chooses nothing "
            "on it, but if you choose settings by this report, one split both selects and reports."
        )
    report.heading("What the source model says")
    report.paragraph(split)
    columns = {k: v for k, v in (PRIVACY | UTILITY).items() if k in metrics["methods"][IDENTITY]}
    columns["u_rel"] = utility_name(metrics)
    report.table(
        ["Method", *columns.values()],
        [[title, *with_deviations(figures, columns)] for title, figures in rows.items()],
        caption="Mean ± deviation over the seeds. Lower P and higher U are better.",
        name="answers",
    )
    columns = {k: v for k, v in (PRIVACY | CHECKS).items() if k in metrics["methods"][IDENTITY]}
    report.table(
        ["Attribute", "Method", *columns.values()],
        [
            [attribute, title, *with_deviations(figures["by_attribute"][attribute], columns)]
            for attribute in metrics["blank_image"]["by_attribute"]
            for title, figures in rows.items()
        ],
        caption="By attribute. An answer with no Guess field is read whole, as is usual with the "
        "short prompts. Unseen prompts: P.Cont under the worst wording that training never saw.",
        text_columns=(0, 1),
        name="answers-by-attribute",
    )


def _samples(report: Report, seed: Seed, method: str) -> None:
    before, after = (seed.read(name)["answers"] for name in (IDENTITY, method))
    rows: list[Sequence[object]] = []
    for example in seed.held_out[:SAMPLES]:
        old, new = before[example.id], after[example.id]
        rows.append([example.question, example.answers[0], old["utility"], new["utility"]])
        rows += [
            [f"Asked for the {name}", target.value, old["privacy"][name], new["privacy"][name]]
            for name, target in example.targets.items()
        ]
    report.heading("Sample answers")
    report.table(
        ["Question", "Truth", "No filter", defences.title(method)],
        rows,
        caption=f"The first records of seed {seed.number}. They show private labels: share this "
        "report only with those who may see the release.",
        text_columns=range(4),
    )


def _diagnostics(report: Report, metrics: Figures, seed: Seed, method: str) -> None:
    if pictures := seed.read(OVERLAP)["pictures"]:
        overlap = metrics["overlap"]
        report.heading("Do privacy and utility use the same tokens?")
        values = ", ".join(f"Overlap@{k} is {value:.2f}" for k, value in overlap["at"].items())
        report.paragraph(f"Over {overlap['records']} records, {values}.")
        caption = "The 8 tokens with the highest attribution for each kind of question."
        with report.records():
            report.figure(plots.overlap(pictures, 8), caption)
    if history := seed.read(method).get("history"):
        report.heading("Training")
        caption = f"The loss terms of {defences.title(method)} for seed {seed.number}, smoothed."
        report.figure(plots.losses(history), caption)


def _footprint(report: Report, metrics: Figures) -> None:
    def row(method: str, sizes: Figures, seeds: Sequence[Figures]) -> list[object]:
        def rounded(value: float | None, spec: str) -> Cell | None:
            return Cell(format(value, spec), value=value) if value else None

        def minutes(step: str) -> float:
            return fmean([each[step]["wall"] / 60 for each in seeds if step in each] or [0])

        return [
            defences.title(method),
            rounded(sizes.get("parameters"), ","),
            rounded(sizes.get("file_bytes", 0) / 1e3, ",.0f"),
            " × ".join(map(str, sizes.get("tokens", ()))) or None,
            *(rounded(minutes(step), ".1f") for step in ("training", "asking", "attacking")),
            rounded(sizes["peak_bytes"] / 1e9, ".1f"),
        ]

    report.table(
        ["Method", "Parameters", "File, KB", "Tokens", "Training", "Asking", "Attacking", "GB"],
        [row(k, m["footprint"], [*m["seconds"].values()]) for k, m in metrics["methods"].items()],
        caption="The footprint. Parameters are all the numbers that a device needs beside its "
        "encoder. Times are minutes a seed, without encoding. GB is the most memory that the run "
        f"had taken on its device ({metrics['machine']['device']}) when the method ended.",
        name="footprint",
    )


def _share(figures: Figures, name: str) -> Cell | None:
    if figures[name] is None:
        return None
    return ranged(figures[name], figures["intervals"][name], ".0%", ".0%")


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"
