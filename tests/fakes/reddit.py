"""Reddit's API and its image hosts, on loopback."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from requests.adapters import HTTPAdapter

from tests import factories


class Reply(NamedTuple):
    status: int = 200
    body: object = b""
    headers: dict = {}


class Drip(NamedTuple):
    """A reply that begins with `start`, and then sends a space at a time until the fake stops."""

    start: bytes = b"HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n"


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict


def listing(things, kind="t3", after=None):
    children = [each if "kind" in each else {"kind": kind, "data": each} for each in things]
    return {"kind": "Listing", "data": {"after": after, "children": children}}


def comment(id, author, body, replies=(), **fields):
    nested = listing(replies, "t1") if replies else ""
    return {"id": id, "author": author, "body": body, "replies": nested} | fields


class FakeReddit:
    """`script[text]` lists replies (or functions that give one) for paths that hold the text."""

    def __init__(self):
        self.posts, self.comments, self.folded = {}, {}, []
        self.script, self.requests = {}, []
        self.page_size = 100
        self.stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.reddit = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "REDDIT_CLIENT_ID": "id",
            "REDDIT_CLIENT_SECRET": "secret",
            "REDDIT_USER_AGENT": "pairveil tests",
            "REDDIT_URL": self.url,
            "REDDIT_OAUTH_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def configure(self, settings, monkeypatch):
        """Point this process here. A download from any other host arrives here too, as /HOST/…"""
        for name, value in self.env.items():
            setattr(settings, name, value)
        adapter = _ToLoopback(self.url)
        monkeypatch.setattr(
            "curation.reddit.downloads.Downloader.get_adapter", lambda *_, **__: adapter
        )

    def post(self, id, subreddit="plants", **fields):
        self.posts[id] = {
            "id": id,
            "subreddit": subreddit,
            "author": f"made_up_{id}",
            "title": f"Title of {id}",
            "selftext": "",
            "permalink": f"/r/{subreddit}/comments/{id}/title/",
            "url": f"{self.url}/media/{id}.jpg",
        } | fields
        return self.posts[id]

    def gallery(self, id, keys, **fields):
        media = {
            key: {"status": "valid", "s": {"u": f"{self.url}/media/{key}.jpg"}} for key in keys
        }
        items = {"items": [{"media_id": key} for key in keys]}
        return self.post(id, is_gallery=True, gallery_data=items, media_metadata=media, **fields)

    def asked(self, text):
        return [each for each in self.requests if text in each.path]

    def answer(self, request):
        self.requests.append(request)
        path, query = request.path, request.query
        for text, replies in self.script.items():
            if text in path and replies:
                reply = replies.pop(0)
                if reply := reply() if callable(reply) else reply:
                    return reply
        if path == "/api/v1/access_token":
            return Reply(body={"access_token": "token", "expires_in": 3600, "scope": "*"})
        if path.startswith("/api/info"):
            return Reply(body=self._info(query["id"].split(",")))
        if path.startswith("/api/morechildren"):
            things = [each for each in self.folded if each["id"] in query["children"].split(",")]
            return Reply(
                body={"json": {"data": {"things": listing(things, "t1")["data"]["children"]}}}
            )
        if found := re.fullmatch(r"/comments/(.+?)/?", path):
            return Reply(body=[listing([]), listing(self.comments.get(found[1], []), "t1")])
        if found := re.fullmatch(r"/r/(\w+)/\w+/?", path):
            return self._page(found[1], query.get("after", ""))
        return Reply(body=factories.jpeg(path))

    def _page(self, subreddit, after):
        posts = [each for each in self.posts.values() if each["subreddit"] == subreddit.lower()]
        if not posts:
            return Reply(302, headers={"location": f"{self.url}/subreddits/search.json"})
        names = [f"t3_{each['id']}" for each in posts]
        start = names.index(after) + 1 if after else 0
        end = start + self.page_size
        return Reply(body=listing(posts[start:end], after=names[end - 1] if posts[end:] else None))

    def _info(self, names):
        assert len(names) <= 100
        known = {f"t3_{id}": post for id, post in self.posts.items()} | {
            f"t1_{each.get('id')}": each for thread in self.comments.values() for each in thread
        }
        return listing([{"kind": name[:2], "data": known[name]} for name in names if name in known])


class _ToLoopback(HTTPAdapter):
    def __init__(self, url):
        super().__init__()
        self._url = url

    def send(self, request, **options):
        if not request.url.startswith(f"{self._url}/"):
            request.url = f"{self._url}/{request.url.partition('://')[2]}"
        return super().send(request, **options | {"proxies": {}})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = dict(parse_qsl(address.query) + parse_qsl(form))
        reply = self.server.reddit.answer(Request(address.path, query, dict(self.headers)))
        if isinstance(reply, Drip):
            return self._drip(reply.start)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        try:
            self.send_response(reply.status)
            for name, value in (reply.headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            self.close_connection = True

    do_POST = do_GET

    def _drip(self, start):
        with suppress(ConnectionError):
            self.wfile.write(start)
            while not self.server.reddit.stopped.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
