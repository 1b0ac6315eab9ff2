"""Choose the paper's concepts from the personal data terms of W3C's Data Privacy Vocabulary."""

from collections.abc import Sequence

NAMESPACE = "https://w3id.org/dpv/pd#"
# DPV-PD 2.0 files these under dpv:Location instead of pd:Location. The paper includes them.
MISFILED = {"Domicile": "Location", "Residency": "Location"}
# The paper's text for this one term leaves out its definition's first clause.
SHORTENED = {"PINCode": "which is "}


def paper_terms(rows: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    """The third-level terms of pd.csv, and its childless second-level ones, as a concept list."""
    terms = {row["term"]: row for row in rows}
    parents = {term: _parents(row) & terms.keys() for term, row in terms.items()}

    def children(parent: str) -> list[str]:
        return sorted(term for term in terms if parent in parents[term])

    paths: dict[str, tuple[str, ...]] = {}
    for first in sorted(term for term in terms if not parents[term]):
        for second in children(first):
            # A term with two parents is listed once, under the later one.
            if narrower := children(second):
                paths |= dict.fromkeys(narrower, (first, second))
            else:
                paths[second] = (first,)
    return [
        {
            "id": term,
            "name": terms[term]["label"],
            "group": " / ".join(terms[each]["label"] for each in paths[term]),
            "narrower": "; ".join(terms[each]["label"] for each in children(term)),
            "description": _definition(terms[term]),
        }
        for term in sorted(paths, key=lambda term: (paths[term], term.casefold()))
    ]


def _parents(row: dict[str, str]) -> set[str]:
    broader = [iri.strip() for iri in row["hasbroader"].split(";")]
    parents = {iri.removeprefix(NAMESPACE) for iri in broader if iri.startswith(NAMESPACE)}
    return parents or {MISFILED.get(row["term"], "")}


def _definition(row: dict[str, str]) -> str:
    if marker := SHORTENED.get(row["term"]):
        return row["definition"].rpartition(marker)[2]
    return row["definition"]
