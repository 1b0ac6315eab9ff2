from dataclasses import replace

from django.urls import reverse

from modeling.schema.attributes import ATTRIBUTES
from modeling.schema.kinds.base import Attribute
from tests import factories


class Colour(Attribute):
    kind = "colour"


def test_an_unknown_kind_gets_a_text_field(pages, cast, monkeypatch):
    like = ATTRIBUTES["interests"]
    hair = Colour(
        name="hair", subjects=("depicted",), guidance=like.guidance, questions=like.questions
    )
    monkeypatch.setitem(ATTRIBUTES, "hair", hair)
    page = pages(cast.annotator).get(reverse("review:screen", args=["main"])).text
    assert '<input type="text" name="hair.value"' in page and "Hair</strong> are pursuits" in page
    assert page.count('name="hair.subject"') == 1


def test_two_attributes_of_one_kind_have_their_own_readings(reviewer, cast, dataset, monkeypatch):
    monkeypatch.setitem(ATTRIBUTES, "origin", replace(ATTRIBUTES["location"], name="origin"))
    factories.record(dataset)
    me, porto = reviewer(cast.annotator), factories.INTERESTS | {"value": "Porto, Portugal"}
    body = factories.review_body(location=factories.LOCATION, origin=porto)
    feedback = me.post(f"{me.next()['task']}/check", body)
    assert list(feedback["countries"]) == ["GB"]
    assert feedback["readings"]["origin"] == {"countries": {"PT": "Portugal"}}
