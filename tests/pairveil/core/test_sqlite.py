import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection, transaction

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite")


@pytest.fixture
def rival(transactional_db):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        connection.ensure_connection()
        other.execute("BEGIN IMMEDIATE")
        yield other


def timeout_ms():
    return connection.cursor().execute("PRAGMA busy_timeout").fetchone()[0]


def test_a_writer_tries_again_until_the_lock_is_free(rival):
    tries = []

    def give_way_at_the_third(execute, sql, *rest):
        tries.append(sql)
        if len(tries) == 3:
            rival.rollback()
        return execute(sql, *rest)

    with connection.execute_wrapper(give_way_at_the_third), transaction.atomic():
        assert tries == ["BEGIN IMMEDIATE"] * 3
    assert timeout_ms() == 60_000


def test_a_writer_gives_up_at_its_time_limit(rival):
    connection.cursor().execute("PRAGMA busy_timeout=20")
    with pytest.raises(OperationalError, match="locked"), transaction.atomic():
        pass
    assert timeout_ms() == 20
    connection.close()


def test_a_percent_sign_is_no_placeholder(db):
    assert connection.cursor().execute("SELECT '%%s', %s", ["%s"]).fetchone() == ("%s", "%s")
