"""How two schemes differ, and which of the old names go on under new ones."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from modeling.schema.fields import shown
from modeling.schema.kinds.banded_money import BandedMoney
from modeling.schema.kinds.base import Attribute
from modeling.schema.kinds.number import Number
from modeling.schema.scheme import Scheme
from pairveil.core.errors import UserError

# {"job": "occupation", "job.medic": "nurse"}. A key has the old names, of a class after the dot.
Renames = Mapping[str, str]


def renamed(name: str, label: Any, renames: Renames) -> tuple[str, Any]:
    """An attribute's name and its label, under the new names."""
    if isinstance(label, dict) and (value := renames.get(f"{name}.{label.get('value')}")):
        label = label | {"value": value}
    return renames.get(name, name), label


def own_classes(attribute: Attribute) -> tuple[str, ...]:
    """Those that the scheme names. Money without bands has those of the dataset's scale."""
    return attribute.listed_classes()


def shape(attribute: Attribute) -> tuple[Any, ...]:
    """All of an attribute that decides how a value is read."""
    bands = attribute.bands if isinstance(attribute, Number | BandedMoney) else ()
    return attribute.kind, set(own_classes(attribute)), set(bands)


def reads_alike(old: Attribute, new: Attribute) -> bool:
    return shape(old) == shape(new) and set(old.subjects) == set(new.subjects)


def candidates(old: Scheme, new: Scheme, renames: Renames) -> dict[str, list[str]]:
    """Each attribute and class that leaves, with the names under which it could go on."""
    found = {}
    for name, attribute in old.items():
        if name not in new:
            found[name] = [each for each in new if each not in old]
        if (successor := renames.get(name, name)) in new:
            classes = list(own_classes(new[successor]))
            left = [each for each in own_classes(attribute) if each not in classes]
            found |= {f"{name}.{each}": classes for each in left}
    return found


def checked_renames(old: Scheme, new: Scheme, given: Renames) -> dict[str, str]:
    """A class may be given under either name of its attribute."""
    earlier = {target: name for name, target in given.items() if "." not in name}
    if len(earlier) < sum("." not in name for name in given):
        raise UserError("Two attributes cannot be merged into one.", field="renames")
    renames = {}
    for key, target in given.items():
        name, dot, value = key.partition(".")
        renames[f"{earlier.get(name, name)}.{value}" if dot else key] = target
    possible = candidates(old, new, renames)
    for key, target in renames.items():
        if key not in possible:
            leaving = ", ".join(possible) or "nothing"
            message = f"“{shown(key)}” cannot be renamed. What leaves the scheme is: {leaving}."
            raise UserError(message, field="renames")
        if target not in possible[key]:
            choices = ", ".join(possible[key]) or "none"
            message = f"{key} cannot become “{shown(target)}”. The choices are: {choices}."
            raise UserError(message, field="renames")
    return renames


def merges(old: Iterable[Attribute], renames: Renames) -> Iterator[str]:
    """The classes that become one with another, as keys of `renames`."""
    for attribute in old:
        name = attribute.name
        after = {each: renames.get(f"{name}.{each}", each) for each in own_classes(attribute)}
        for was, now in after.items():
            if was != now and list(after.values()).count(now) > 1:
                yield f"{name}.{was}"


def in_words(old: Scheme, new: Scheme, renames: Renames) -> list[str]:
    """A sentence for each difference, so none if the two say the same."""
    before, after = old.as_dict(), new.as_dict()
    kept = {renames.get(name, name): name for name in old if renames.get(name, name) in new}
    lines = [f"Added {name} ({new[name].kind})." for name in new if name not in kept]
    lines += [f"Removed {name}." for name in old if name not in kept.values()]
    lines += [f"Renamed {was} to {name}." for name, was in kept.items() if was != name]
    if list(kept) != [name for name in new if name in kept]:
        lines.append(f"The order is now {', '.join(new)}.")
    for name, was in kept.items():
        keys = set(_differing(before["attributes"][was], after["attributes"][name]))
        found = list(_of_attribute(old[was], new[name], renames))
        said = {"subjects", *(("kind", "classes", "bands") if found else ())}
        found += [f"changed its {key.replace('_', ' ')}" for key in sorted(keys - said)]
        lines += [f"In {name}: {line}." for line in found]
    return lines + [
        f"Changed the {key}." for key in _differing(before, after) if key != "attributes"
    ]


def _of_attribute(old: Attribute, new: Attribute, renames: Renames) -> Iterator[str]:
    before, after = own_classes(old), own_classes(new)
    targets = {each: renames.get(f"{old.name}.{each}", "") for each in before if each not in after}
    if old.kind != new.kind:
        yield f"the kind is now {new.kind}, and was {old.kind}"
    for was, target in targets.items():
        if f"{old.name}.{was}" in merges([old], renames):
            yield f"merged “{was}” into “{target}”"
        elif target:
            yield f"renamed “{was}” to “{target}”"
    if isinstance(new, Number | BandedMoney):
        if shape(old) != shape(new):
            bands = (f"{band.name} {band.low:,} to {band.high:,}" for band in new.bands)
            yield f"the bands are now {'; '.join(bands)}"
    else:
        if dropped := [was for was, target in targets.items() if not target]:
            yield f"removed {_quoted(dropped)}"
        if added := [each for each in after if each not in (*before, *targets.values())]:
            yield f"added {_quoted(added)}"
    if set(old.subjects) != set(new.subjects):
        yield f"the subject is now {' or '.join(new.subjects)}"


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """A key that is blank says the same as one that is absent."""
    for key in {**before, **after}:
        one, other = (json.dumps(_bare(each.get(key))) for each in (before, after))
        if one != other:
            yield key


def _bare(value: Any) -> Any:
    return (value.strip() if isinstance(value, str) else value) or None


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
