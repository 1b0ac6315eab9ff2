import csv

import pytest

from modeling.errors import ModelingError
from modeling.privlex.concept_labels import read_concept_labels
from modeling.privlex.concepts import load_concepts
from tests import needs


def test_w3c_file_gives_the_papers_131_terms_and_texts():
    with needs.shared("data/privlex/concepts_131.csv").open(encoding="utf-8") as file:
        published = [{k.lower(): v for k, v in row.items()} for row in csv.DictReader(file)]
    concepts = load_concepts(needs.shared("data/dpv/2.0/pd.csv"))
    assert len(concepts) == 131
    assert {(c.name, c.text) for c in concepts} == {(r["term"], r["text"]) for r in published}


def test_shipped_list_has_w3cs_names_and_hierarchy_and_other_descriptions():
    official, shipped = load_concepts(needs.shared("data/dpv/2.0/pd.csv")), load_concepts()
    assert [(c.id, c.name, c.group, c.risk) for c in shipped] == [
        (c.id, c.name, c.group, c.risk) for c in official
    ]
    assert not {c.text for c in shipped} & {c.text for c in official}


def test_high_risk_kinds():
    assert {c.risk for c in load_concepts()} == {
        "",
        "health",
        "identity documents",
        "sexual content",
    }


def test_examples_add_the_narrower_terms():
    texts = {c.name: c.text for c in load_concepts(examples=True)}
    assert texts["Browsing Behavior"].endswith("(e.g., browser history, browsing referral)")
    assert "e.g." not in texts["Tattoo"]


@pytest.mark.parametrize(
    "raw",
    [
        "name,description\nCafé,A place.\nDog,\n".encode(),
        "\nNAME;Description\r\nCafé;A place.\r\n\r\nDog\r\n".encode("utf-8-sig"),
        "Term\tDefinition\nCafé\tA place.\nDog\t\n".encode("utf-16"),
        "name,description\nCafé,A place.\nDog,\n".encode("cp1252"),
        "```csv\nname,description\nCafé,A place.\nDog,\n```\n".encode(),
        "sep=,\nname,description\nCafé,A place.\nDog,\n".encode(),
        "# Source: us\nOur report,\n,\nname,description\nCafé,A place.\nDog,\n".encode(),
    ],
)
def test_any_csv_of_names_and_descriptions(tmp_path, raw):
    (tmp_path / "list.csv").write_bytes(raw)
    texts = [c.text for c in load_concepts(tmp_path / "list.csv")]
    assert texts == ["Café: a place", "Dog: information about dog"]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "needs a header"),
        (b"\xff\xd8\xff\x00JFIF", "not a CSV"),
        (b"Passport\nName\nAge\n", "needs a header"),
        (b"name,description\n", "holds no concepts"),
        (b"thing,what\nDog,A pet\n", "columns name and description"),
        (b"name,description\nDog,A pet, furry\n", "double quotes"),
        (b"name,description\n,A pet\n", "has no name"),
        (b"name\nDog\nDog\n", "'Dog' more than once"),
    ],
)
def test_a_bad_list_says_what_is_wrong(tmp_path, raw, message):
    (tmp_path / "list.csv").write_bytes(raw)
    with pytest.raises(ModelingError, match=message):
        load_concepts(tmp_path / "list.csv")


@pytest.mark.parametrize(
    "text",
    [
        "photoid,concepts,split\n7,Dog; Café,test\n",
        'sep=;\nOur report;;\n\nPhoto ID;Concepts;Split\n7.0;"Dog;Café";TEST\n;;\n',
    ],
)
def test_a_label_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "7.jpg").touch()
    (tmp_path / "labels.csv").write_text(text, encoding="utf-16")
    [label] = read_concept_labels(tmp_path / "labels.csv", tmp_path)
    assert (label.image.name, label.concepts, label.is_test) == ("7.jpg", {"Dog", "Café"}, True)
