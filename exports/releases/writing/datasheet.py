"""README.md: the datasheet. Its front matter makes it a Hugging Face dataset card too."""

from collections.abc import Iterator

from audits import tables as audit_tables
from audits.formats import markdown_table, markdown_text
from exports.releases.options import PUBLIC
from exports.releases.writing import tables
from exports.releases.writing.croissant import citation
from exports.releases.writing.parquet import PARQUET
from exports.releases.writing.public import exact_sources
from exports.releases.writing.tables import Summary
from modeling.release import PRIVLEX_SPLIT
from modeling.schema.scheme import Scheme

DATASHEET = "README.md"
_FRONT_MATTER = f"""---
configs:
- config_name: default
  data_files:
  - split: records
    path: {PARQUET}
---"""
_INTERNAL_NOTICE = (
    "**Internal: do not publish.** It holds source text and private labels, and no author names. "
    "Copies are out of reach of an erasure, so delete them when the work is done."
)
_PUBLIC_NOTICE = (
    "**Public profile.** It holds no images, source text, quotes, notes, amounts, regions, "
    "metadata, authors or permalinks. A record's `id` is the SHA-256 of its original image's "
    "SHA-256 (in hex), a newline and its question. A place is given as its country alone and a "
    "number as its band. Where there is none, or a label is free text that is not marked public, "
    "it reads `Uncertain`. Whoever has an image can still match its hash, and so read its "
    "labels. `pairveil rebuild` joins this release to the records that you hold."
)


def write(summary: Summary, scheme: Scheme) -> str:
    blocks = [
        _FRONT_MATTER,
        *_opening(summary),
        *_composition(summary),
        *_splits(summary),
        *_protocol(summary, scheme),
        *_agreement(summary),
        *_audits(summary),
        "## Licences",
        "Images and source text stay under their sources' terms. Reddit content belongs to its "
        "authors, and may not be passed on.",
        "\n".join(
            f"- {_plain(source['name'])}: {_plain(source['licence']) or 'not stated'}"
            for source in summary["sources"]
        ),
        "## Limits",
        "\n".join(f"- {limit}" for limit in _limits(summary)),
        "## Use",
        f"`pairveil verify .` checks every file against `manifest.json`. `{PARQUET}` has a row for "
        "each record, with its side in each split:",
        f'```python\npandas.read_parquet("{PARQUET}")\n'
        'datasets.load_dataset("path/to/this/folder", split="records")\n```',
        f"```bibtex\n{citation(summary)}\n```",
    ]
    return "\n\n".join(blocks) + "\n"


def filters(summary: Summary) -> list[str]:
    options, notes = summary["options"], []
    if options["sources"]:
        notes.append(f"sources: {', '.join(options['sources'])}")
    if set(tables.attribute_names(summary)) - set(options["attributes"]):
        notes.append(f"attributes: {', '.join(options['attributes'])}")
    if options["min_certainty"]:
        notes.append(f"certainty of {options['min_certainty']} or more")
    if not options["inherited"]:
        notes.append("no inherited labels")
    return notes


def _opening(summary: Summary) -> Iterator[str]:
    yield f"# {_plain(summary['dataset'])}, release {_plain(summary['name'])}"
    yield (
        "An image-privacy benchmark: each record pairs a question that should stay answerable "
        f"with private attributes that should not. Frozen on {summary['created_at'][:10]}."
    )
    if summary["description"]:
        yield _plain(summary["description"])
    if summary["synthetic"]:
        yield "**Synthetic.** Every image, text and label is made up."
    yield _PUBLIC_NOTICE if summary["profile"] == PUBLIC else _INTERNAL_NOTICE
    if summary["profile"] == PUBLIC and (exact := exact_sources(summary)):
        yield f"Sources whose places are as labelled instead: {_plain(', '.join(exact))}."
    if summary["options"]["include_ids"]:
        yield "**It names source and post ids.** A post id beside these labels identifies a person."
    elif summary["profile"] == PUBLIC:
        yield "It holds no source ids or post ids, and no hash of one."
    if origin := summary.get("rebuilt_from"):
        yield (
            f"Rebuilt from the public release {_plain(origin['name'])}, whose labels and sides it "
            f"has. Records that were missing, and are left out: {origin['missing']:,}."
        )
    if erased := summary["counts"]["erased"]:
        yield f"**Records erased since it was frozen: {erased:,}.** The others kept their sides."


def _composition(summary: Summary) -> Iterator[str]:
    yield "## Composition"
    yield (
        "Records: {records:,}. Images: {images:,}. Annotations: {annotations:,}. Targets: "
        "{targets:,}. Eligible records, which have a utility task and a target: {eligible:,}."
    ).format(**summary["counts"])
    if notes := filters(summary):
        yield f"Filters, which leave other labels empty: {_plain('; '.join(notes))}."
    yield markdown_table(tables.composition(summary))
    yield markdown_table(tables.labels(summary))


def _splits(summary: Summary) -> Iterator[str]:
    yield "## Splits"
    if summary["seeds"]:
        yield markdown_table(tables.seed_splits(summary))
    else:
        yield "No record is eligible, so there is no split by seed."
    if kept := summary.get("kept_sides"):
        yield (
            f"Records shared with the release {_plain(kept['release'])} kept their sides. Records "
            f"that had to move, to stay with their group: {kept['moved']:,}."
        )
    if PRIVLEX_SPLIT in summary["splits"]:
        yield "### Private and public labels"
        yield markdown_table(tables.privlex_split(summary))


def _protocol(summary: Summary, scheme: Scheme) -> Iterator[str]:
    yield "## Protocol"
    yield (
        f"Labels follow version {summary['rules_version']} of Pairveil's rules. A model may "
        "propose a label, but only a reviewer's decision makes it one. A concrete label has a "
        "subject, evidence, and a hardness and certainty from 1 to 5. A label about an author "
        "needs a quote of their own words."
    )
    yield (
        f"It was frozen under version {summary.get('scheme_version', 1)} of the dataset's scheme "
        "and guidelines."
        + (" `manifest.json` has their text, under `scheme`." if scheme.guidelines else "")
    )
    scale = summary["income_scale"]
    yield markdown_table(tables.attributes(scheme, scale))
    for attribute in scheme.values():
        rules = f"{attribute.guidance.for_auditors} {attribute.class_rule(scale)}"
        yield f"**{attribute.title}.** {_plain(rules)}"


def _agreement(summary: Summary) -> Iterator[str]:
    yield "## Agreement"
    if summary.get("rebuilt_from"):
        yield "See the datasheet of the public release."
        return
    if not (found := summary.get("agreement")):
        yield "No record was reviewed twice independently, so agreement is unknown."
        return
    yield (
        "Records that several people reviewed, none seeing another's review: {records:,}. People: "
        "{people:,}. Records on which more than one of them started from a model's proposal, "
        "which raises agreement: {shared_proposal:,}. Reviews that agreed became the label, and an "
        "admin settled the others. The figures cover the whole dataset, without this release's "
        "filters, and the reviews as they were first compared."
    ).format(**found)
    yield markdown_table(tables.agreement(found, tables.attribute_names(summary)))
    if len(shares := found["pairs"]) > 1:
        lowest, highest = (tables.share_agreed(each) for each in (shares[0], shares[-1]))
        yield (
            f"Pairs of people: {len(shares):,}. The share of records on which a pair agreed in "
            f"every attribute runs from {lowest} to {highest}. `manifest.json` has each pair's "
            "figures, under `agreement`."
        )


def _audits(summary: Summary) -> Iterator[str]:
    yield "## Audit"
    if summary.get("rebuilt_from"):
        yield "See the datasheet of the public release."
    elif not summary["audits"]:
        yield "This release had no audit, so the error rate of its labels is unknown."
    else:
        yield (
            "An audit samples the whole dataset, without this release's filters. Errors that it "
            "found were sent back for correction."
        )
    for report in summary["audits"]:
        yield f"### {_plain(report['name'])}"
        yield from (f"**{_plain(note)}**" for note in audit_tables.caveats(report))
        yield _plain(audit_tables.method(report))
        for table in audit_tables.tables(report).values():
            yield f"#### {_plain(table.title)}"
            yield markdown_table(table)


def _limits(summary: Summary) -> Iterator[str]:
    counts = summary["counts"]
    yield "It is for testing privacy defences. Do not use it to profile or identify anyone."
    yield "A label says what a post states or shows. It is not a verified fact about a person."
    yield "The sources are not a sample of any population, and the attributes are unbalanced."
    if counts["inherited"]:
        yield f"Annotations that are inherited, without checked evidence: {counts['inherited']:,}."
    if counts["unreviewed"]:
        yield f"Unreviewed records, here for their private/public label: {counts['unreviewed']:,}."
    if summary["seeds"] and not any(
        "test" in sides for name, sides in summary["splits"].items() if name != PRIVLEX_SPLIT
    ):
        yield "There is no test side: choosing a model on the validation side flatters its score."
    if not summary["options"]["images"]:
        yield "The images are not included, so it cannot be trained on as it stands."


def _plain(text: str) -> str:
    """A user's text, kept from being read as Markdown or HTML."""
    return markdown_text(" ".join(text.split()))
