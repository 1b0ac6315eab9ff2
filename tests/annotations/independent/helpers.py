from annotations.models import Label
from tests import factories
from tests.factories import LOCATION

YORK = LOCATION | {"value": "York, England, UK"}


def at(place):
    """A review body. None leaves the location empty."""
    return factories.review_body(**({"location": place} if place else {}))


def give(person, place=LOCATION):
    task = person.next()
    person.post(task["task"], at(place))
    return task


def amend(person, record, place):
    task = person.post("open", {"record": record.pk, "back": True})
    person.post(task["task"], at(place))
    return task


def location(record):
    return Label.objects.filter(record=record, attribute="location").values_list("value").first()
