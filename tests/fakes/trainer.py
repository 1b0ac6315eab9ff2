"""Stands in for the `modeling` process, so that runs can be tested without the ml extra."""

import json
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from modeling.cli import build_parser
from modeling.experiment.run_folder import release_id
from modeling.privlex.settings import SIGLIP
from modeling.release import Release

SCORES = {"balanced_accuracy": 0.8, "f1_macro": 0.7, "intervals": {"f1_macro": [0.61, 0.79]}}
CONCEPT = {"id": "Tattoo", "name": "Tattoo", "text": "a tattoo", "group": "", "risk": ""}
MODEL = {
    "kind": "pairveil-privlex",
    "format_version": 1,
    "release": "v1",
    "encoder": SIGLIP,
    "encoder_revision": "1",
    "thresholds": {"detection": 0.02, "risk": 0.02},
    "hyperparameters": {},
    "intercept": 0,
    "concepts": [CONCEPT | {"low": 0, "span": 1, "weight": 1}],
}


class FakeTrainer(ExitStack):
    """`calls` holds each command line, parsed. `during` is called while one runs."""

    def __enter__(self):
        self.calls, self.during = [], lambda args: None
        # A stored image's hash, and how its entry differs from an ordinary one.
        self.entries = {}
        for module in (
            "exports.training.steps",
            "exports.training.tries",
            "annotations.scoring.job",
        ):
            self.enter_context(mock.patch(f"{module}.run_modeling", self._run))
        self.enter_context(mock.patch("pairveil.core.launcher.machine.find_spec"))
        self.devices = {"cpu-test": "cpu"}
        self.enter_context(
            mock.patch("pairveil.core.launcher.machine.devices", lambda: self.devices)
        )
        return self

    def _run(self, attempt, folder, arguments):
        self.calls.append(args := build_parser().parse_args([str(each) for each in arguments]))
        if arguments[0] == "train":
            result = self._train(args, arguments[1])
        else:
            result = self._try(args) if arguments[0] == "try" else self._score(args)
        self.during(args)
        return result

    def _train(self, args, method):
        release = Release(args.release)
        quoted = " ".join(each.question for each in release.examples())
        figures = {"p_cont": 0.25, "u_rel": 0.5, "std": {"p_cont": 0.125}}
        metrics = {"model": args.model or "default/model"}
        written = {"report.html": f"<h1>Report</h1><!--records-->{quoted}<!--/records-->"}
        if method == "privlex":
            metrics |= {"test": SCORES, "linear_probe": {"test": SCORES}, "nonzero_weights": 1}
            written["model.json"] = json.dumps(MODEL)
        else:
            metrics |= {"methods": dict.fromkeys(["identity", *args.methods], figures)}
            metrics |= {"blank_image": figures, "chance": {"p_cont": 0.1, "attacker_ba": None}}
            metrics |= {"kind": "tgap", "release": release_id(release), "seeds": args.seeds}
            written |= {"examples.html": written["report.html"], "tables/summary.csv": "Method"}
            metrics |= {"classes": [quoted], "merged": sorted(p.name for p in args.out.glob("*"))}
            for seed in args.seeds:
                written |= {f"seed-{seed}/tgap.json": quoted, f"seed-{seed}/tgap.safetensors": "w"}
                written |= {f"seed-{seed}/{name}.attacker": quoted for name in ("tgap", "identity")}
        for name, text in (written | {"metrics.json": json.dumps(metrics)}).items():
            (args.out / name).parent.mkdir(parents=True, exist_ok=True)
            (args.out / name).write_text(text)
        return metrics

    def _try(self, args):
        args.picture.write_bytes(args.photo.read_bytes())
        guess = {"guess": "Oslo", "probability": 0.9, "accuracy": 0.75, "chance": 0.5}
        attacked = args.filter.with_suffix(".attacker").exists()
        return {
            "answers": [
                {"question": each, "before": "Oslo", "after": "A rug"} for each in args.ask
            ],
            "removed": {"summary": "Painted out: a sign."},
            "attacker": [{"attribute": "location", "before": guess, "after": guess}] * attacked,
        }

    def _score(self, args):
        paths = [Path(line) for line in args.images_from.read_text().splitlines()]
        sign = 1 if args.classifier else None
        ordinary = {"probability": sign and 0.25, "risks": [], "high_risk": False, "error": None}
        ordinary["concepts"] = [{"name": "Picture", "sign": sign, "detected": True}]
        lost = {"probability": None, "high_risk": None, "concepts": [], "error": "unreadable"}
        lines = [ordinary | (self.entries.get(p.stem, {}) if p.exists() else lost) for p in paths]
        args.out.write_text("".join(json.dumps(each) + "\n" for each in lines))
        scored = sum(not each["error"] for each in lines)
        return {"scored": scored, "thresholds": MODEL["thresholds"]}
