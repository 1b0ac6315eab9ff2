from annotations.models import Label, Review
from tests import factories
from tests.annotations.review.client import API, propose
from tests.factories import LOCATION


def test_two_people_get_a_record_and_their_agreement_is_the_label(dataset, cast, api, reviewer):
    assert api(cast.admin).patch(f"{API}settings", {"reviews_per_record": 2}).status_code == 200
    propose(factories.record(dataset), location=LOCATION)
    ann, bob, cy = map(reviewer, cast.auditors)
    first, second = ann.next(), bob.next()
    assert first["record"] == second["record"]
    assert first["proposal"]
    assert second["proposal"] is None
    assert second["form"]["labels"]["location"] == {"state": "empty"}
    assert cy.next() is None

    ann.post(first["task"], factories.review_body(location=LOCATION))
    assert not Review.objects.exists()
    assert ann.next() is None
    bob.post(second["task"], factories.review_body(location=LOCATION | {"value": "leeds, UK"}))
    assert Label.objects.get().value == LOCATION["value"]
