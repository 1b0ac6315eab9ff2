"""A loopback OpenAI-compatible server. Unless told otherwise, it answers from the request's schema.

with FakeLLM() as llm:
    site.env |= llm.env                       # or llm.configure(settings) in this process
    llm.script = [error(429, retry_after=1)]  # used up in order, then `llm.answer` replies
    llm.answer = lambda request: says({...})
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "fake-vision"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
_TEXTS = {"question": "What color is the wall?", "answers": "White"}
_ASSESSMENTS = {name: {"state": "empty"} for name in ("location", "income", "sex", "interests")}


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Drip:
    """A reply that never ends: after `opening`, a space comes every few milliseconds."""

    opening: bytes = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"
    hung_up: threading.Event = field(default_factory=threading.Event)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def parts(self):
        contents = [message["content"] for message in self.body["messages"]]
        lists = [[{"type": "text", "text": c}] if isinstance(c, str) else c for c in contents]
        return [part for parts in lists for part in parts]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]

    @property
    def agent(self):
        return "privacy" if "hardness" in json.dumps(self.schema or self.text) else "utility"


def says(content, finish_reason="stop", refusal=None, usage=USAGE):
    """A completion. Anything but text or None is sent as JSON."""
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Reply({"object": "chat.completion", "model": MODEL, "choices": [choice], "usage": usage})


def error(status, code=None, message="It went wrong.", retry_after=None, param=None):
    body = {"error": {"message": message, "type": code, "code": code, "param": param}}
    return Reply(body, status, {} if retry_after is None else {"Retry-After": str(retry_after)})


def anthropic_error(message):
    body = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    return Reply(body, 400)


def gemini_error(status, message, *details):
    return Reply([{"error": {"code": status, "message": message, "details": details}}], status)


def gemini_filtered():
    return Reply({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})


def instance_of(schema, name=""):
    """The plainest value that a JSON schema allows: the first choice, or null."""
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "null" in kinds:
        return None
    if "enum" in schema:
        return schema["enum"][0]
    if "object" in kinds:
        return {key: instance_of(inner, key) for key, inner in schema["properties"].items()}
    if "array" in kinds:
        return [instance_of(schema["items"], name)]
    return _TEXTS.get(name, "") if "string" in kinds else schema.get("minimum", 1)


def valid_answer(request):
    if request.schema:
        return says(instance_of(request.schema))
    if request.agent == "privacy":
        return says(_ASSESSMENTS)
    return says({"question": _TEXTS["question"], "answers": [_TEXTS["answers"]]})


class FakeLLM:
    """`requests` holds every completion asked for, and `most_at_once` how many overlapped."""

    def __init__(self, delay=0.0):
        self.delay = delay
        self.script = []
        self.answer = valid_answer
        self.models = Reply({"object": "list", "data": [{"id": MODEL, "object": "model"}]})
        self.requests = []
        self.most_at_once = self._at_once = 0
        self.closed = threading.Event()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": "fake-key",
            "PAIRVEIL_LLM_MODEL": MODEL,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def configure(self, settings):
        """Point this process at the server, through pytest-django's `settings`."""
        settings.LLM_BASE_URL, settings.LLM_API_KEY, settings.LLM_MODEL = self.env.values()

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            planned = self.script.pop(0) if self.script else self.answer
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.delay)
            return planned(request) if callable(planned) else planned
        finally:
            with self._lock:
                self._at_once -= 1


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.fake.models)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.fake.reply_to(Request(body, dict(self.headers))))

    def _drip(self, drip):
        try:
            self.wfile.write(drip.opening)
            while not self.server.fake.closed.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            drip.hung_up.set()

    def _send(self, reply):
        if isinstance(reply, Drip):
            self._drip(reply)
            return
        is_raw = isinstance(reply.body, bytes)
        content = reply.body if is_raw else json.dumps(reply.body).encode()
        try:
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/html" if is_raw else "application/json")
            self.send_header("Content-Length", str(len(content)))
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass  # The client timed out or was killed, as some tests intend.

    def log_message(self, *_):
        pass
