"""Hand out a finished run's files."""

from django.http import FileResponse, Http404

from curation.erasure.services import before_download
from exports.models import TrainingRun
from exports.training import files
from pairveil.core.accounts.access_log import log_access
from pairveil.core.accounts.models import User
from pairveil.core.errors import Conflict

# A report is one file with its style and pictures inside. The sandbox denies it our origin too.
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; sandbox"
)


def file_response(run: TrainingRun, name: str, user: User, *, inline: bool) -> FileResponse:
    result = run.result
    if result is None or name not in result.files:
        raise Http404("The run has no such file.")
    release = run.release
    before_download(release.dataset, lambda: release.refresh_from_db(fields=["revision"]))
    if run.records_erased and not run.scrubbed:
        raise Conflict("Erased records are still being removed from this run. Try again shortly.")
    response = FileResponse(files.open_file(result, name), as_attachment=not inline, filename=name)
    response["Content-Security-Policy"] = REPORT_POLICY
    log_access(user, run.release.dataset_id, "downloaded a run’s file", f"{run}: {name}")
    return response
