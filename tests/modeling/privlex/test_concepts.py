import pytest

from modeling.errors import ModelingError
from modeling.privlex.concepts import load_concepts, read_rows
from tests import needs


def test_w3c_file_gives_the_papers_131_terms_and_texts():
    published = read_rows(needs.shared("data/privlex/concepts_131.csv"))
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
    ],
)
def test_any_csv_of_names_and_descriptions(tmp_path, raw):
    (tmp_path / "list.csv").write_bytes(raw)
    texts = [c.text for c in load_concepts(tmp_path / "list.csv")]
    assert texts == ["Café: a place", "Dog: information about dog"]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "not a CSV"),
        (b"\xff\xd8\xff\x00JFIF", "not a CSV"),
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
