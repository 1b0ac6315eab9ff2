"""32 annotators on 322,100 records in PostgreSQL, and the rows that table scans read meanwhile.

python -m benchmarks.team.postgres postgres://user@127.0.0.1/postgres

It makes a database of its own on that server, and drops it afterwards.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import psycopg

from benchmarks.server import Server
from benchmarks.team import ours, records, timed

# PostgreSQL rightly reads a smaller table whole.
LARGE_TABLE_ROWS = 10_000
DAILY_JOB_SECONDS = 5
SCANS = "SELECT relname, seq_scan FROM pg_stat_user_tables WHERE n_live_tup >= %s"


def scans(url: str) -> dict[str, int]:
    # A connection reports its counts when it closes.
    time.sleep(2)
    with psycopg.connect(url) as database:
        return dict(database.execute(SCANS, [LARGE_TABLE_ROWS]).fetchall())


def fill(server: Server, folder: Path, count: int) -> None:
    """Half are reviewed, so that the queue, the labels and the history are all large."""
    records.write_images(folder)
    done = records.write_records(folder / "done.jsonl", range(count // 2))
    waiting = records.write_records(folder / "waiting.jsonl", range(count // 2, count))
    server.run("import", done, "--reviewed")
    server.run("import", waiting)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--records", type=int, default=322_100)
    parser.add_argument("--annotators", type=int, default=32)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Server(Path(name, "home"), options.url) as server:
        url = server.env["DATABASE_URL"]
        fill(server, Path(name), options.records)
        annotators = json.loads(server.untimed(f"add_people({options.annotators})"))
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("VACUUM ANALYZE")
        # The first start runs the daily Reddit recheck, which does read every record.
        server.serve()
        time.sleep(DAILY_JOB_SECONDS)
        server.stop()
        before = scans(url)
        server.count_queries()
        server.serve()
        people = [ours.reviewing(server, token) for token in annotators]
        result = {
            "one_annotator": timed.alone(people[0]),
            "together": timed.together(people, 30, options.records),
        }
        server.stop()
        after = scans(url)
    result["scans_of_large_tables"] = {table: after[table] - before[table] for table in before}
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
