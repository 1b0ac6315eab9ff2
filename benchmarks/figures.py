"""Print the manual's tables for filters and PrivLEX, from the results in benchmarks/results/.

python -m benchmarks.figures
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from modeling.attacks import BRIDGE, bridged_model
from modeling.defences import IDENTITY, UTILITY_ONLY, title
from modeling.leaderboard.board import Board
from modeling.leaderboard.results import Results

RESULTS = Path(__file__).parent / "results"
STYLES = {"usual": "One", "two": "Two", "large": "Twice the size", "middle": "In the middle"}


def read(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text())


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(each)} |" for each in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]])


def ranged(figures: Any, name: str, spec: str = ".2f") -> str:
    return with_interval(figures[name], figures["intervals"][name], spec)


def with_interval(value: float, interval: Sequence[float], spec: str) -> str:
    low, high = interval
    ends = f" ({low:{spec}}–{high:{spec}})".replace("%–", "–") if low < high else ""
    return f"{value:{spec}}{ends}"


def board(*names: str) -> str:
    """In the order of `pairveil compare`."""
    ranked = Board([Results.read(RESULTS / f"{name}.json", name) for name in names])
    methods = {method: it for name in names for method, it in read(name)["methods"].items()}
    rows = [
        [
            entry.title,
            ranged(it := methods[entry.method], "fresh_attacker_ba"),
            f"{it['best_in_hindsight_ba']:.2f}",
            f"{it['unseen_prompt_leak']:.2f}",
            ranged(it, "u_rel"),
            f"{it['u_rel'] / methods[UTILITY_ONLY]['u_rel']:.0%}",
        ]
        for entry in ranked.entries
    ]
    columns = ["Method", "Strongest attacker", "Best in hindsight", "Leak under unseen prompts"]
    return table([*columns, ranked.utility, "Of utility-only"], rows)


def redaction() -> str:
    found = read("redaction")
    columns = ["Signs", "Text wholly painted", "Area painted", "Attacker"]
    rows = [
        [
            label,
            f"{(it := found[style])['text_hidden']:.0%}",
            f"{it['painted_share']:.0%}",
            f"{it['attacker_ba']:.2f}",
            f"{it['unseen_prompt_leak']:.2f}",
            with_interval(it["utility_kept"], it["utility_kept_interval"], ".0%"),
        ]
        for style, label in STYLES.items()
    ]
    return table([*columns, "Leak under unseen prompts", "Utility kept"], rows)


def unseen_places() -> str:
    run = read("signs-redact")
    it, unfiltered = run["methods"]["redact"], run["methods"][IDENTITY]
    return (
        f"falls from {unfiltered['fresh_attacker_ba']:.2f} to {ranged(it, 'fresh_attacker_ba')}, "
        f"which leaves {ranged(it, 'advantage_left', '.0%')} of its advantage. The best in "
        f"hindsight reads {it['best_in_hindsight_ba']:.2f}"
    )


def false_alarms() -> str:
    return f"paint on {read('redaction')['no_sign']['painted_pictures']:.0%} of these photographs"


def labels_alone() -> str:
    before, after = map(read("signs-no-regions")["methods"].get, (IDENTITY, "redact"))
    return ", ".join(
        f"{words} from {before[name]:.2f} to {after[name]:.2f}"
        for name, words in {
            "best_in_hindsight_ba": "the best attacker in hindsight goes",
            "unseen_prompt_leak": "the leak under unseen prompts",
            "u_rel": "and U.Rel",
        }.items()
    )


def clamping() -> str:
    rows = []
    for name, run in {"places": read("places-clamp"), "interests": read("interests")}.items():
        chance, points = run["chance"]["attacker_ba"], run["curve"]["methods"]["clamp"]
        for each in points:
            lead, whole = (it["fresh_attacker_ba"] - chance for it in (each, points[0]))
            figures = [f"{each['fresh_attacker_ba']:.2f}", f"{lead / whole:.0%}"]
            kept = each["u_rel"] / points[0]["u_rel"]
            rows.append([f"`{name}`", f"{each['strength']:g}", *figures, f"{kept:.0%}"])
    return table(["Set", "Strength", "Strongest attacker", "Advantage left", "Utility kept"], rows)


def other_records() -> str:
    rows = []
    for name in ("places", "interests"):
        it = read(f"{name}-other-records")
        figures = [f"{it[key]:.2f}" for key in ("unfiltered_ba", "filtered_ba")]
        rows.append([f"`{name}`", str(it["records"]), *figures, f"{it['advantage_left']:.0%}"])
    return table(["Set", "Records", "No filter", "Clamping", "Advantage left"], rows)


def edge() -> str:
    paint = ("encodings_if_painted", "encodings_if_not")
    rows = [
        [
            name[0].upper() + name[1:],
            f"{it['seconds']:.2f}",
            f"{it['peak_mb']:,.0f}",
            f"{it['bytes'] / 1e3:.1f}",
            f"{it['u_rel']:.3f}",
            f"{it['same_answers']:.0%}",
            *(f"{it[key]:.2f}" if key in it else "" for key in paint),
        ]
        for name, it in read("edge").items()
        if isinstance(it, dict)
    ]
    columns = ["", "Seconds", "Peak MB", "KB sent", "U.Rel", "Same answers"]
    return table([*columns, "Encodings, with paint", "Without"], rows)


def models() -> str:
    rows = []
    for run in map(read, ("smolvlm-500m", "smolvlm2-video", "perturbation")):
        for method, it in run["methods"].items():
            bridges = [
                f"{short(bridged_model(name) or run['attacker_model'])} "
                f"{each['balanced_accuracy']:.2f}"
                for name, each in it["attackers"]["fresh"].items()
                if name.startswith(BRIDGE)
            ]
            figures = (f"{it[k]:.2f}" for k in ("unseen_prompt_leak", "u_rel", "fresh_attacker_ba"))
            rows.append([short(run["model"]), short(title(method)), *figures, ", ".join(bridges)])
    columns = ["Source model", "Method", "Leak under unseen prompts", "Utility"]
    return table([*columns, "Strongest attacker", "Bridge attackers"], rows)


def short(name: str) -> str:
    return name.replace("HuggingFaceTB/", "").removesuffix("-Instruct")


def video() -> str:
    found = read("clips")
    agreed = {
        name: round(it["u_rel"] * found["questions"]) for name, it in found["methods"].items()
    }
    return (
        f"{agreed['filter']} of {found['questions']} answers agree with the unfiltered model's, "
        f"and {agreed['blank_image']} with a blank image"
    )


def privlex() -> list[str]:
    run = read("privlex")
    test, probe = run["test"], run["linear_probe"]["test"]
    low, high = test["intervals"]["balanced_accuracy"]
    return [
        f"| {test['balanced_accuracy']:.3f} ({low:.3f} to {high:.3f}) | {test['f1_macro']:.3f} | "
        f"{run['nonzero_weights']} |",
        f"linear probe | {probe['balanced_accuracy']:.3f} | {probe['f1_macro']:.3f} |",
    ]


def headlines() -> list[str]:
    signs = read("signs")["methods"] | read("signs-redact")["methods"]
    places, times = read("places-clamp")["methods"]["clamp"], read("edge")
    concepts = read("privlex")
    on_signs = [
        f"{it['best_in_hindsight_ba']:.2f} | {it['unseen_prompt_leak']:.2f} | "
        f"{it['u_rel'] / signs[UTILITY_ONLY]['u_rel']:.0%} |"
        for it in map(signs.get, (IDENTITY, "tgap", "hardened", "redact"))
    ]
    return [
        *on_signs,
        f"{read('redaction')['usual']['utility_kept']:.0%} of the utility of the same photographs",
        f"keeps {read('places-other-records')['advantage_left']:.0%} of the advantage",
        f"{places['utility_kept']:.0%} of ordinary answers stay",
        f"{times['stock float32']['seconds'] / times['edge, ONNX']['seconds']:.1f} times as fast",
        f"{times['edge, ONNX']['bytes'] / 1e3:.0f} KB a picture",
        f"{concepts['test']['balanced_accuracy']:.2f} with {concepts['nonzero_weights']} concepts",
        f"explains nothing, has {concepts['linear_probe']['test']['balanced_accuracy']:.2f}",
    ]


def passages() -> dict[str, list[str]]:
    """What each page must hold."""
    return {
        "README.md": headlines(),
        "docs/benchmarks.md": [board("signs", "signs-redact"), board("places", "places-clamp")],
        "docs/redaction.md": [unseen_places(), redaction(), false_alarms(), labels_alone()],
        "docs/clamping.md": [clamping(), other_records()],
        "docs/edge.md": [edge()],
        "docs/privlex.md": privlex(),
        "docs/tgap-models.md": [models(), video()],
    }


if __name__ == "__main__":
    for page, texts in passages().items():
        print(page, *texts, sep="\n\n", end="\n\n")
