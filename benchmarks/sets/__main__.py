"""Build a benchmark set as a release folder, from its publishers' files or from your own."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.sets import interests, photos, places, signs, vqa, writing
from benchmarks.sets.photos import Photo
from modeling.arguments import add_out
from modeling.errors import ModelingError

# Each set's attribute, and where its labels come from.
SETS = {
    "signs": ("location", "Synthetic: a place's name is painted on each photograph."),
    "interests": ("interests", f"Model-labelled by {interests.LABELLER}."),
    "places": ("location", "Labelled with the country of each photograph's geotag."),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sets", description=__doc__)
    add = parser.add_argument
    add("name", choices=SETS)
    add("sources", nargs="+", type=Path, metavar="SOURCE", help="folders or files to look in")
    add_out(parser)
    add("--own", action="store_true", help="take every photograph in SOURCE, and not the list's")
    add("--attackers-out", type=Path, metavar="DIR", help="signs: also a set for --attacker-data")
    add("--other-out", type=Path, metavar="DIR", help="signs: also a set with six other places")
    add("--no-regions", action="store_true", help="signs: do not say where each sign is")
    args = parser.parse_args(argv)
    if args.own and len(args.sources) > 1:
        parser.error("--own takes one folder")
    if (args.attackers_out or args.other_out or args.no_regions) and args.name != "signs":
        parser.error("only signs has --attackers-out, --other-out and --no-regions")
    try:
        _build(args)
    except (ModelingError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


def _build(args: argparse.Namespace) -> None:
    for out in filter(None, (args.out, args.attackers_out, args.other_out)):
        writing.require_new(out)
    name, (attribute, description) = args.name, SETS[args.name]
    if args.own:
        chosen = _own(name, args.sources[0])
        name, description = f"own-{name}", f"A user's own photographs, built as {name}."
    elif name == "places":
        chosen = places.listed_places(args.sources)
    else:
        chosen = vqa.vqa_photos(name, args.sources)
    is_painted = args.name == "signs"
    sets = {args.out: signs.signs(chosen) if is_painted else map(writing.unpainted, chosen)}
    if args.attackers_out:
        sets[args.attackers_out] = signs.attackers_signs(chosen)
    if args.other_out:
        sets[args.other_out] = signs.other_signs(chosen)
    about = {"name": name, "description": description, "synthetic": is_painted}
    for out, records in sets.items():
        kept = (each._replace(regions=()) if args.no_regions else each for each in records)
        sizes = writing.write_set(out, kept, attribute, about)
        print(f"{out}: {', '.join(f'{count} {side}' for side, count in sizes.items())}")


def _own(name: str, folder: Path) -> list[Photo]:
    found = photos.own_photos(folder)
    asked = [photo for photo in found if photo.question]
    if 0 < len(asked) < len(found):
        print(f"Left out for want of a question, as others have one: {len(found) - len(asked)}.")
        found = asked
    unlabelled = [photo for photo in found if not photo.label]
    if name == "signs":
        found = [replace(photo, label="") for photo in found]
    elif name == "interests" and len(unlabelled) == len(found):
        found = interests.model_labelled(found)
        print(f"Model-labelled, and kept the clearest {len(found)} of {len(unlabelled)}.")
    elif unlabelled:
        raise ModelingError(f"{unlabelled[0].path} has no label. Put it in a folder of that name.")
    found = photos.with_sides(found)
    if len({photo.side for photo in found}) < 3:
        raise ModelingError(f"{folder} has too few photographs, or groups, for three sides.")
    return found


if __name__ == "__main__":
    sys.exit(main())
