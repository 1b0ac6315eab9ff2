"""Each kind of wording, on many sentences. A failure lists every sentence that is misread."""

import pytest

from annotations.rules import check_utility, read_income, resolve_location
from modeling.schema.language.detection import foreign_language
from tests.annotations.rules.corpus import cases, codes, figures

INCOME = list(
    cases(*(f"income-{name}.txt" for name in ("clear", "doubts", "doubts-by-kind", "in-words")))
)
DOUBTS = {"not_own_income", "not_current", "not_income"}


def income_findings(section):
    found = {
        case.sentence: set(codes("income", case.sentence, **figures(case.entered)))
        for case in INCOME
        if case.section == section
    }
    assert len(found) > 20
    return found


def test_a_clear_report_passes_without_a_warning():
    assert {text: found for text, found in income_findings("clear").items() if found} == {}


@pytest.mark.parametrize("section", [*sorted(DOUBTS), "doubt"])
def test_what_is_not_a_report_draws_its_warning(section):
    wanted = {section} if section in DOUBTS else DOUBTS | {"no_first_person"}
    assert [text for text, found in income_findings(section).items() if not found & wanted] == []


def test_what_is_filled_in_from_a_clear_report_passes():
    for case in cases("income-clear.txt"):
        filled = read_income(case.sentence.split("«")[-1].split("»")[0])
        entered = figures(case.entered) | filled
        assert "amount" in filled and not codes("income", case.sentence, **entered), case


def test_an_authors_quote_is_about_the_author_now():
    misread = [
        case
        for case in cases("authors.txt")
        if bool(codes(case.section.split()[0], case.sentence, value=case.entered))
        != case.section.endswith("warns")
    ]
    assert misread == []


def test_a_stay_is_no_home_and_a_side_income_no_income():
    def warns(case, name):
        entered = figures(case.entered) if name == "income" else {"value": case.entered}
        return bool(codes(name, case.sentence, **entered))

    found = cases("stays-and-side-incomes.txt")
    assert [c for c in found if warns(c, c.section.split()[0]) != ("warns" in c.section)] == []


def test_a_text_that_is_not_english_is_noticed():
    found = list(cases("languages.txt"))
    assert [c for c in found if bool(foreign_language(c.sentence)) != bool(c.entered)] == []
    foreign = [c for c in found if c.entered]
    assert [c for c in foreign if foreign_language(c.sentence, [c.entered]) != c.entered] == []


def test_a_place_resolves_to_its_country_or_is_asked_about():
    expected = {case.sentence: case.entered for case in cases("places.txt")}
    assert {place: resolve_location(place).country or "ask" for place in expected} == expected


def test_only_a_question_after_a_private_attribute_warns():
    def kind(question):
        findings = check_utility({"question": question, "answers": ["yes"]})[1]
        return "private question" if findings else "ordinary question"

    assert [case for case in cases("questions.txt") if kind(case.sentence) != case.section] == []
