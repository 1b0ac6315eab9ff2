import pytest

from tests.fakes.llm import FakeLLM
from tests.faults.team import Team
from tests.servers import Postgres, Redis
from tests.site import Site


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def running_site(postgres, redis, tmp_path_factory):
    """Starting a site takes seconds, so a module's tests share one."""
    env = {"REDIS_URL": redis.url, "PAIRVEIL_JOB_LEASE_SECONDS": "4"}
    with (
        FakeLLM() as llm,
        Site(tmp_path_factory.mktemp("site"), postgres.url, **env | llm.env) as site,
    ):
        team = Team(site)
        team.llm = llm
        team.start_worker()
        yield team


@pytest.fixture
def team(running_site):
    yield running_site
    running_site.sql(
        "DROP FUNCTION IF EXISTS fault CASCADE; TRUNCATE curation_source, curation_image CASCADE"
    )
