"""The file store in an S3 bucket. Every request to it has a deadline and a cap on its reply."""

import io
from functools import cached_property, partial
from typing import Any

import urllib3
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from storages.backends.s3 import S3Storage

from modeling.deadline import CircuitBreaker
from pairveil.core.errors import Unavailable

# Files move in parts of S3's smallest size, so that one deadline suits every request.
PART_BYTES = 5 * 1024**2
MAX_REPLY_BYTES = 2 * PART_BYTES
# Above the largest image that an import can store. These files are read into memory.
MAX_IN_MEMORY_BYTES = 512 * 1024**2
READ_INTO_MEMORY = ("images/", "prompts/")

# The right that a request needs. All others write.
RIGHTS = {
    "ListObjects": "s3:ListBucket",
    "GetObject": "s3:GetObject",
    "HeadObject": "s3:GetObject, and s3:ListBucket to tell that a file is absent",
    "DeleteObject": "s3:DeleteObject",
    "AbortMultipartUpload": "s3:AbortMultipartUpload",
}
CHECK_KEYS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
REFUSALS = {
    "NoSuchBucket": "The bucket does not exist. Create it, or correct PAIRVEIL_S3_BUCKET.",
    "InvalidAccessKeyId": f"The bucket's server does not know the key. {CHECK_KEYS}",
    "SignatureDoesNotMatch": f"The bucket's secret key is wrong. {CHECK_KEYS}",
    "ExpiredToken": "The bucket's credentials have expired. Renew them.",
    "RequestTimeTooSkewed": "The bucket's server finds this machine's clock wrong. Set it.",
    "SlowDown": "The bucket's server asks for fewer requests. Try again later.",
}


class Bucket(S3Storage):
    """Raises FileNotFoundError for an absent file, and Unavailable for any other failure."""

    def __init__(self, bucket_name: str, timeout: float) -> None:
        super().__init__(
            bucket_name=bucket_name,
            max_memory_size=32 * 1024**2,
            client_config=Config(
                connect_timeout=timeout,
                read_timeout=timeout,
                retries={"mode": "standard", "total_max_attempts": 3},
                max_pool_connections=32,
            ),
            transfer_config=TransferConfig(
                multipart_threshold=PART_BYTES, multipart_chunksize=PART_BYTES, use_threads=False
            ),
        )
        self._timeout = timeout
        self._breaker = CircuitBreaker()

    @cached_property
    def connection(self) -> Any:
        try:
            resource = super().connection
        except (exceptions.BotoCoreError, ValueError) as error:
            raise Unavailable(f"The AWS_* settings cannot be used: {error}") from None
        client = resource.meta.client
        client.meta.events.register("before-send", partial(self._send, client))
        client.meta.events.register("after-call", _raise_refusal)
        client.meta.events.register("after-call-error", _raise_failure)
        return resource

    def keeps_old_versions(self) -> bool:
        """False too where the keys may not ask, as not every server knows versioning."""
        try:
            return bool(self.bucket.Versioning().status == "Enabled")
        except (Unavailable, exceptions.ClientError):
            return False

    def _open(self, name: str, mode: str = "rb") -> Any:
        file = super()._open(name, mode)
        if name.startswith(READ_INTO_MEMORY) and file.size > MAX_IN_MEMORY_BYTES:
            raise Unavailable(f"{name} in the bucket is larger than any file that was put there.")
        try:
            # Downloads it now, so that a file deleted in between is absent and no failed read.
            return file.open()
        except exceptions.ClientError:
            raise FileNotFoundError(name) from None

    def _send(self, client: Any, request: Any, **_: Any) -> AWSResponse:
        try:
            # botocore has no public way to send through its own proxies and certificates.
            exchange = partial(_exchange, client._endpoint.http_session, request)
            return self._breaker.within(self._timeout, exchange)
        except TimeoutError:
            raise Unavailable(
                f"The bucket did not answer within {self._timeout:g} seconds. Try again later; "
                "on a slow link, raise PAIRVEIL_S3_TIMEOUT."
            ) from None


def _exchange(session: Any, request: Any) -> AWSResponse:
    """Send one request, and read all of its reply."""
    request.stream_output = True
    try:
        reply = session.send(request)
        reply.raw.enforce_content_length = True
        body = io.BytesIO()
        for chunk in reply.raw.stream():
            body.write(chunk)
            if body.tell() > MAX_REPLY_BYTES:
                reply.raw.close()
                raise Unavailable(f"The bucket sent a reply of over {MAX_REPLY_BYTES:,} bytes.")
    except (
        exceptions.ConnectTimeoutError,
        exceptions.ReadTimeoutError,
        urllib3.exceptions.TimeoutError,
    ):
        raise TimeoutError from None
    except urllib3.exceptions.HTTPError as error:
        raise exceptions.HTTPClientError(error=error) from None
    body.seek(0)
    raw = urllib3.HTTPResponse(body, preload_content=False)
    return AWSResponse(reply.url, reply.status_code, reply.headers, raw)


def _raise_refusal(http_response: Any, parsed: dict[str, Any], model: Any, **_: Any) -> None:
    status, code = http_response.status_code, parsed.get("Error", {}).get("Code", "")
    if code in REFUSALS:
        raise Unavailable(REFUSALS[code])
    if status == 403:
        right = RIGHTS.get(model.name, "s3:PutObject")
        raise Unavailable(f"The bucket refused access. Its keys need {right}.")
    is_absent_file = status == 404 and model.name in ("HeadObject", "GetObject", "DeleteObject")
    if status >= 300 and not is_absent_file:
        raise Unavailable(f"The bucket answered {model.name} with {status} ({code[:60]}).")


def _raise_failure(exception: Exception, **_: Any) -> None:
    if isinstance(exception, exceptions.NoCredentialsError):
        raise Unavailable(f"There are no keys for the bucket. {CHECK_KEYS}") from None
    if isinstance(exception, exceptions.BotoCoreError):
        raise Unavailable(
            f"The bucket cannot be reached ({type(exception).__name__}). Check the network and "
            "AWS_ENDPOINT_URL."
        ) from None
