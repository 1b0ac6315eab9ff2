"""The OpenAPI description is valid, and nothing generated from it makes the server fail."""

import os

import pytest
import schemathesis
from django.core import signals
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from pairveil.core.accounts.tokens import issue_token
from tests.populated import populate

# Raise it to search further than each test run does.
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "8"))


@pytest.fixture
def application():
    """As with Django's test client, a request must not close the test's transaction."""
    both = (signals.request_started, signals.request_finished)
    for signal in both:
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in both:
        signal.connect(close_old_connections)


def test_the_description_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "api.yaml")
    assert "/api/v1/datasets/{dataset}/review/next" in (tmp_path / "api.yaml").read_text()


def test_no_generated_request_is_a_server_error(application, dataset, cast):
    values = populate(dataset, cast)
    headers = {"Authorization": f"Token {issue_token(cast.admin, 'test')}"}
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    schema.app = application
    failures = {}

    def attempt(case):
        case.path_parameters = {name: values[name] for name in case.path_parameters or ()}
        with transaction.atomic():
            try:
                if case.call(headers=headers).status_code >= 500:
                    failures[case.operation.label] = (case.query, case.body)
            finally:
                transaction.set_rollback(True)

    quick = settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        takes_input = operation.body or operation.query
        modes = (
            schemathesis.GenerationMode if takes_input else [schemathesis.GenerationMode.POSITIVE]
        )
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes)
        quick(given(cases)(attempt))()
    assert len(operations) > 60 and failures == {}
