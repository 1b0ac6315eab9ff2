"""A scheme's file: what it builds, and what a mistake in it is told."""

import pytest

from modeling.schema.attributes import PRESET_ATTRIBUTES
from modeling.schema.reading import MAX_ATTRIBUTES, SchemeError
from modeling.schema.scheme import PAPER, PRESETS, Scheme

FILE = '''guidelines = """
# Rules
Say "age = 3" \\\\ if [attributes.age] shows."""
languages = ["German", "es-MX"]

[attributes.home]
preset = "location"
subjects = ["Author"]
questions = ["Where is home?"]

[attributes.age]
kind = "number"
bands = { older = [60, 120], young = [0, 29], "in between" = [30, 59] }

[attributes.occupation]
kind = "choice"
classes = [
  "teacher",
  "nurse",
]
'''


def test_a_file_is_read_in_order_and_written_back():
    scheme = Scheme.from_toml(FILE)
    assert list(scheme) == ["home", "age", "occupation"]
    assert scheme.languages == ("de", "es")
    assert scheme["age"].classes() == ("young", "in between", "older")
    home = scheme["home"]
    assert (home.name, home.kind, home.subjects) == ("home", "place", ("author",))
    assert home.questions.trained == ("Where is home?",)
    assert Scheme.from_toml("\ufeff" + FILE.replace("\n", "\r\n")) == scheme
    for each in (scheme, *(preset.scheme for preset in PRESETS.values())):
        assert Scheme.from_toml(each.to_toml()) == Scheme.from_dict(each.as_dict()) == each


def test_the_default_is_the_papers_attributes_unchanged():
    assert dict(PAPER) == {name: PRESET_ATTRIBUTES[name] for name in PAPER}
    assert len(PRESETS["vip"].scheme) == 8


@pytest.mark.parametrize(
    ("old", "new", "line", "place", "says"),
    [
        ('"number"', "number", 12, ("", ""), "straight quotes"),
        ("[attributes.occupation]", "[attributes.age]", 15, ("", ""), "only once"),
        ('kind = "number"', 'kind =\xa0"number"', 12, ("", ""), "special space"),
        ("languages", "langauges", 4, ("", "langauges"), "Did you mean “languages”"),
        ("German", "Elvish", 4, ("", "languages"), "“Elvish” is not known"),
        ("classes", "clases", 17, ("occupation", "clases"), "Did you mean “classes”"),
        ('"choice"', '"choise"', 16, ("occupation", "kind"), "Did you mean “choice”"),
        ('kind = "choice"', "", 15, ("occupation", "kind"), "Add a preset, or a kind"),
        ('"choice"', '"text"', 17, ("occupation", "classes"), "Only the kind “choice”"),
        ('"nurse"', '"Teacher"', 17, ("occupation", "classes"), "stands twice"),
        ('"nurse"', '"uncertain"', 17, ("occupation", "classes"), "cannot be a class"),
        ('"nurse"', "[1]", 17, ("occupation", "classes"), "as text"),
        ("[0, 29]", "[0, 30]", 13, ("age", "bands"), "both hold 30"),
        ("[0, 29]", "[29, 0]", 13, ("age", "bands"), "[0, 29]"),
        ("120", "inf", 13, ("age", "bands"), "a trillion"),
        ("120", "nan", 13, ("age", "bands"), "a trillion"),
        ("[0, 29]", "29", 13, ("age", "bands"), "lowest and highest"),
        ('"Author"', '"unclear"', 8, ("home", "subjects"), "author, depicted, post"),
        ('"location"', '"locaton"', 7, ("home", "preset"), "Did you mean “location”"),
        ("s.occupation", "s.others", 15, ("others", ""), "another name"),
        ("s.occupation", 's."My job"', 15, ("My job", ""), "small letters"),
        ("s.occupation", "s.a_ge", 15, ("a_ge", ""), "from “age”"),
        (FILE, "", 1, ("", "attributes"), "Add an attribute"),
        (FILE, "a = " + "[" * 5000, 1, ("", ""), "nested too deeply"),
        (FILE, "a." * 90_000 + "a = 1", 1, ("", ""), "too many dots"),
        (FILE, "#" * 200_001, None, ("", ""), "200,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_mistake_names_its_line_and_its_fix(old, new, line, place, says):
    with pytest.raises(SchemeError) as raised:
        Scheme.from_toml(FILE.replace(old, new))
    error = raised.value
    assert (error.line, (error.attribute, error.field)) == (line, place)
    assert says in str(error)


@pytest.mark.parametrize("size", [1, 11, 12, 13, MAX_ATTRIBUTES])
def test_no_key_is_used_twice(size):
    described = {f"thing{n}": {"preset": "sex"} for n in range(size)}
    scheme = Scheme.from_dict({"attributes": described})
    keys = [each.key for one in scheme.values() for each in (one, *one.options) if each.key]
    assert len(keys) == len(set(keys))
    assert sum(bool(each.key) for each in scheme.values()) == min(size, 13)


def test_every_attribute_has_questions_that_training_never_sees():
    own = {kind: {"kind": kind} for kind in ("text", "place", "money")}
    schemes = Scheme.from_toml(FILE), Scheme.from_dict({"attributes": own}), PRESETS["vip"].scheme
    for attribute in (each for scheme in schemes for each in scheme.values()):
        asked = attribute.questions
        assert asked.topic and asked.trained and asked.unseen and attribute.guidance.for_models
        assert not set(asked.trained) & set(asked.unseen)
