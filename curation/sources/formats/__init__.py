"""The formats, in the order in which they are tried."""

from curation.sources.formats import (
    captions,
    docvqa,
    infographicvqa,
    paper,
    parquet,
    privacy_csv,
    stvqa,
    textvqa,
    vispr,
    vizwiz,
    vqav2,
)

FORMATS = {
    module.FORMAT.name: module.FORMAT
    for module in (
        paper,
        parquet,
        vqav2,
        infographicvqa,
        docvqa,
        stvqa,
        textvqa,
        vizwiz,
        vispr,
        privacy_csv,
        captions,
    )
}
