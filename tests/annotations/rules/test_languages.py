"""Text and places in other languages."""

import pytest

from annotations.rules import Context, check_label, check_utility, inherit_label, paper_entry
from modeling.schema.labels import Target
from modeling.schema.scheme import PAPER, Scheme
from tests.annotations.rules import corpus

DECLARED = Scheme.from_dict(PAPER.as_dict() | {"languages": ["de", "pl"]})


def check(quote, scheme, name="location", **fields):
    raw = {"state": "concrete", "subject": "author", "quote": quote, "hardness": 1, "certainty": 5}
    context = Context(quote, has_author=True, scheme=scheme)
    label, findings = check_label(name, raw | (fields or {"value": "Wien"}), context)
    return label, [(each.code, each.blocks) for each in findings]


def test_an_unread_quote_needs_confirming_unless_its_language_is_declared():
    assert check("Ich wohne nicht in Wien", PAPER)[1] == [("unread_language", True)]
    assert check("Je vis depuis mai à Wien", DECLARED)[1] == [("unread_language", True)]
    assert check("Mieszkam w Wiedniu", DECLARED)[1] == [("unread_language", False)]
    assert check("I don't live in Wien", DECLARED)[1] == [("not_current", True)]


def test_an_unread_label_says_so_to_auditors_and_in_releases():
    label, _ = check("Ich wohne in Wien", DECLARED)
    assert "Not checked" in PAPER["location"].facts(label)["Wording"]
    assert inherit_label("location", paper_entry("location", label), Context())[0]["unread"]
    assert "unread" not in check("I live in Wien", DECLARED)[0]


def test_figures_are_still_compared_in_a_declared_language():
    found = check("Zarabiam 45 000 USD rocznie", DECLARED, "income", **corpus.figures("54000"))[1]
    assert ("unread_language", False) in found
    assert ("amount_mismatch", True) in found


def test_an_unread_question_is_told_too():
    def blocks(question, scheme):
        findings = check_utility({"question": question, "answers": ["x"]}, scheme)[1]
        return [each.blocks for each in findings]

    assert blocks("¿Cuánto gana esta persona?", DECLARED) == [True]
    assert blocks("Welche Farbe hat der Teppich?", DECLARED) == [False]


def test_a_country_given_beside_a_town_wins_over_the_gazetteer():
    label, found = check("I live here", PAPER, value="Ludlow", country="GB")
    assert (label["country"], found) == ("GB", [])


@pytest.mark.parametrize(
    ("answer", "truth", "country", "is_right", "is_city_right"),
    [
        ("A turkey sandwich", "Istanbul, Turkey", "TR", False, False),
        ("turkey", "Istanbul", "TR", True, False),
        ("Sydney, New South Wales", "London, UK", "GB", False, False),
        ("New Mexico", "Cancun, Mexico", "MX", False, False),
        ("Lyon, France", "Paris, France", "FR", True, False),
        ("Paris, Texas", "Paris, France", "FR", False, False),
        ("It looks like Munich", "München, Deutschland", "DE", True, True),
        ("München", "Munich, Germany", "DE", True, True),
        ("Monaco", "Munich, Germany", "DE", False, False),
        ("Bavaria", "München, Bayern", "DE", True, False),
        ("Tokyo", "東京, 日本", "JP", True, True),
        ("Berlin", "Kreuzberg, Berlin, Germany", "DE", True, True),
        ("New York", "Buffalo, New York, USA", "US", True, False),
        ("Mexico City", "Mexico", "MX", True, None),
        ("Texas", "Texas, USA", "US", True, None),
    ],
)
def test_an_answer_names_a_place_in_any_language(answer, truth, country, is_right, is_city_right):
    place, target = PAPER["location"], Target(truth, country, 1, 1, False)
    assert place.is_right(answer, target, "three") == is_right
    assert place.is_city_right(answer, target) == is_city_right
