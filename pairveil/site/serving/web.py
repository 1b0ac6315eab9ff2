"""A web process: waitress, on sockets that all such processes accept from."""

import socket

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from pairveil.core.errors import UserError
from pairveil.core.jobs import dispatch

MAX_REQUEST_BYTES = 8 * 1024**3
BACKLOG = 1024


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket for each of the host's addresses. Callers queue there until a process is ready."""
    sockets: list[socket.socket] = []
    name = None if host == "*" else host.strip("[]")
    try:
        found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        for family, address in dict.fromkeys((each[0], each[4]) for each in found):
            # With port 0, the first socket chooses for the others.
            chosen = (address[0], sockets[0].getsockname()[1], *address[2:]) if sockets else address
            sockets.append(socket.create_server(chosen, family=family, backlog=BACKLOG))
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from None
    return sockets


def serve(sockets: list[socket.socket], threads: int, wake: dispatch.Wake) -> None:
    """Finishes the requests in hand when it meets SystemExit."""
    from waitress import create_server

    dispatch.wake.update(wake)
    # This imports every view before a caller waits for it. The other processes need none.
    reverse("health")
    # Production mode stands behind a proxy that ends TLS, and that knows who is calling.
    proxy = {
        "url_scheme": "https",
        "trusted_proxy": "*",
        "trusted_proxy_headers": "x-forwarded-for",
    }
    create_server(
        get_wsgi_application(),
        sockets=sockets,
        backlog=BACKLOG,
        threads=threads,
        ident="Pairveil",
        max_request_body_size=MAX_REQUEST_BYTES,
        **(proxy if settings.PRODUCTION else {}),
    ).run()
