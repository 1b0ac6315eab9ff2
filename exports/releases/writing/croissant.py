"""croissant.json: the release described in MLCommons' Croissant 1.0."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.text import get_text_list

from exports.releases.options import WEB_ADDRESS
from exports.releases.writing.parquet import PARQUET, Column
from exports.releases.writing.tables import attribute_names
from modeling.release import RECORDS

CROISSANT = "croissant.json"
_DATA_TYPES = {
    "text": "sc:Text",
    "texts": "sc:Text",
    "flag": "sc:Boolean",
    "number": "sc:Integer",
    "real": "sc:Float",
    "boxes": "sc:Float",
}
_FORMATS = {PARQUET: "application/x-parquet", RECORDS: "application/jsonlines"}
# The SPDX ids of the licences that datasets commonly have.
_LICENCES = (
    *(
        f"CC-BY{terms}-{version}"
        for terms in ("", "-SA", "-ND", "-NC", "-NC-SA", "-NC-ND")
        for version in ("2.0", "3.0", "4.0")
    ),
    *("CC0-1.0", "ODbL-1.0", "ODC-By-1.0", "CDLA-Permissive-2.0", "Apache-2.0", "MIT"),
)
_TERMS = (
    "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate "
    "separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def describe(
    summary: Mapping[str, Any], hashes: Mapping[str, str], columns: Iterable[Column]
) -> dict[str, Any]:
    title = f"{summary['dataset']}-{summary['name']}"
    licences = sorted({source["licence"] or "Not stated" for source in summary["sources"]})
    options, labelled = summary["options"], get_text_list([*attribute_names(summary)], "and")
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": title,
        "description": summary["description"]
        or "Images, each with a utility question and labels of private attributes.",
        "datePublished": summary["created_at"][:10],
        # Croissant asks for a new major version when data is removed.
        "version": f"{1 + summary['counts']['erased']}.0.0",
        "url": options.get("url") or f"hash://sha256/{summary['records_sha256']}",
        "creator": {
            "@type": "sc:Organization",
            "name": options.get("creator") or f"The curators of {summary['dataset']}",
        },
        "license": [_licence(text) for text in licences],
        "citeAs": citation(summary),
        "rai:personalSensitiveInformation": f"Labels of {labelled}.",
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": encoding,
                "sha256": hashes[path],
            }
            for path, encoding in _FORMATS.items()
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": "records",
                "name": "records",
                "key": {"@id": "records/id"},
                "field": [_field(column) for column in columns],
            }
        ],
    }


def citation(summary: Mapping[str, Any]) -> str:
    dataset, name = (summary[key].replace("_", r"\_") for key in ("dataset", "name"))
    return (
        f"@misc{{{summary['dataset']}-{summary['name']},\n"
        f"  title = {{{dataset}, release {name}}},\n"
        f"  year = {{{summary['created_at'][:4]}}},\n"
        f"  note = {{Made with Pairveil. SHA-256 of {RECORDS}: {summary['records_sha256']}}}\n}}"
    )


def _licence(text: str) -> str | dict[str, str]:
    """Croissant takes a licence's address or a CreativeWork, and no plain text."""
    written = re.sub(r"[\s-]+", "-", text).lower()
    if id := next((each for each in _LICENCES if each.lower() == written), None):
        return f"https://spdx.org/licenses/{id}.html"
    return text if WEB_ADDRESS.fullmatch(text) else {"@type": "sc:CreativeWork", "name": text}


def _field(column: Column) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"records/{column.name}",
        "name": column.name,
        "description": column.description,
        "dataType": _DATA_TYPES[column.kind],
        "source": {"fileObject": {"@id": PARQUET}, "extract": {"column": column.name}},
        **({"repeated": True} if column.kind in ("texts", "boxes") else {}),
    }
