import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from modeling.release import Release
from pairveil.client import rows, sending, unpacking
from pairveil.client.connection import REPLY_LOST, ClientError, Connection
from pairveil.client.progress import progress_bar
from pairveil.client.sending import Outcome

if TYPE_CHECKING:
    from pandas import DataFrame

Json = dict[str, Any]
FIRST_POLL, SLOWEST_POLL = 0.05, 2.0
# A worker that has just started has not shown itself yet.
WAIT_FOR_A_WORKER = 60
_TIMES = ("at", "reviewed_at", "judged_at")
_TYPES = dict.fromkeys(("record", "hardness", "certainty"), "Int64")
_TYPES |= dict.fromkeys(("inherited", "awaits_correction", "unanimous"), "bool")


class Client:
    """`timeout` is the seconds that one reply may keep you waiting."""

    def __init__(
        self, url: str, token: str, *, timeout: float = 300, retries: int = 5, progress: bool = True
    ) -> None:
        self._connection = Connection(url, token, timeout, max(0, retries))
        self._shows_progress = progress

    def dataset(self, name: str = "main") -> "Dataset":
        return Dataset(self._connection, name, self._shows_progress)


class Dataset:
    """One dataset of a site, with the rights of the token's owner. Get it from `Client.dataset`."""

    def __init__(self, connection: Connection, name: str, shows_progress: bool) -> None:
        self.name, self._connection, self._shows_progress = name, connection, shows_progress

    def __repr__(self) -> str:
        return f"<Dataset {self.name} at {self._connection.url}>"

    def call(self, method: str, path: str, body: Json | None = None, **query: Any) -> Any:
        """Any call of the API under this dataset, such as `call("GET", "audits")`."""
        return self._call(method.upper(), path.lstrip("/"), json=body, params=query)

    def add_records(
        self,
        records: Any,
        source: str = "",
        *,
        columns: Mapping[str, str] | None = None,
        reviewed: bool = False,
    ) -> Outcome:
        """Import dicts or a DataFrame. `columns` names a role's column: `{"caption": "alt"}`."""

        def post(lines: list[bytes], first: int) -> Json:
            fields = {"source": source, "reviewed": reviewed, "first": first}
            files = {"records": ("records.jsonl", b"\n".join(lines))}
            return dict(self._call("POST", "records/batch", data=fields, files=files))

        kind = sending.Kind("record", rows.RecordLines(columns or {}), post, sending.RECORD_BYTES)
        return sending.send(records, kind, progress_bar(self._shows_progress))

    def add_proposals(self, proposals: Any, model: str = "", *, source: str = "") -> Outcome:
        """Propose labels or a utility task for records that exist, as `model`."""

        def post(lines: list[bytes], first: int) -> Json:
            body = {"model": model, "source": source, "first": first}
            listed = [json.loads(line) for line in lines]
            return dict(self._call("POST", "proposals/batch", json=body | {"proposals": listed}))

        kind = sending.Kind("proposal", rows.proposal_line, post, sending.PROPOSAL_BYTES)
        return sending.send(proposals, kind, progress_bar(self._shows_progress))

    def stats(self) -> Json:
        """What `pairveil stats --json` prints."""
        return dict(self._call("GET", "statistics"))

    def labels(self, *, empty: bool = False) -> "DataFrame":
        """A row for each annotation. With `empty`, also for each attribute that was found empty."""
        return self._frame("labels", empty=empty)

    def history(self) -> "DataFrame":
        """A row for each field that anyone changed, with its old and new content."""
        return self._frame("history")

    def verdicts(self, audit: str | None = None) -> "DataFrame":
        """A row for each auditor's verdict, on the items that have all three."""
        return self._frame("verdicts", audit=audit)

    def progress(self) -> "DataFrame":
        """A row for each source, with how far its records have come."""
        return self._frame("progress")

    def wait(self, job: int, *, timeout: float | None = None) -> Json:
        """A job's result, once it is done. If it failed, its error is raised."""
        began, pause = monotonic(), FIRST_POLL
        with progress_bar(self._shows_progress) as bar:
            while (seen := self._call("GET", f"jobs/{job}"))["state"] in ("queued", "running"):
                bar.report(seen["stage"] or seen["title"], seen["done"], seen["total"])
                waited = monotonic() - began
                if seen["lacks_worker"] and waited > WAIT_FOR_A_WORKER:
                    raise ClientError(f"Job {job} waits, as no worker serves {seen['queue']}.")
                if timeout is not None and waited > timeout:
                    raise ClientError(f"Job {job} is still {seen['state']}, and goes on.")
                sleep(pause)
                pause = min(1.5 * pause, SLOWEST_POLL)
        if seen["state"] != "done":
            raise ClientError(seen["error"] or f"Job {job} was {seen['state']}.")
        return seen["result"] or {}

    def export(self, name: str, folder: str | Path, **options: Any) -> Release:
        """Freeze a new release, and download it. `options` are those of `POST releases`."""
        unpacking.check_destination(Path(folder).expanduser())
        try:
            self._call("POST", "releases", json={"name": name, **options})
        except ClientError as error:
            if error.code not in REPLY_LOST:
                raise
        return self.download(name, folder)

    def download(self, name: str, folder: str | Path) -> Release:
        """Wait until a release is ready, and unpack it into a new or empty folder."""
        folder, path = Path(folder).expanduser(), f"releases/{quote(name, safe='')}"
        unpacking.check_destination(folder)
        if not (release := self._call("GET", path))["ready"] and release["job"]:
            self.wait(release["job"])
        with tempfile.TemporaryFile(dir=folder) as packed:

            def save(reply: Any) -> None:
                packed.seek(0)
                packed.truncate()
                packed.writelines(reply.iter_content(1 << 20))

            self._call("GET", f"{path}/download", read=save)
            unpacking.unpack(packed, folder)
        return Release(folder)

    def _call(self, method: str, path: str, **sent: Any) -> Any:
        return self._connection.call(method, f"{quote(self.name, safe='')}/{path}", **sent)

    def _frame(self, name: str, **query: Any) -> "DataFrame":
        import pandas

        pages = self._pages(f"frames/{name}", query)
        parts = (pandas.DataFrame(page["rows"], None, page["columns"], object) for page in pages)
        frame = pandas.concat(parts, ignore_index=True).infer_objects()
        for column in frame.columns.intersection(_TIMES):
            frame[column] = pandas.to_datetime(frame[column], format="ISO8601", utc=True)
        return frame.astype({name: kind for name, kind in _TYPES.items() if name in frame})

    def _pages(self, path: str, query: Json) -> Iterator[Json]:
        after = 0
        while after is not None:
            yield (page := self._call("GET", path, params=query | {"after": after}))
            after = page["next"]
