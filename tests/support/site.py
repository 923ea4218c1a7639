"""A web site on loopback whose pages a test changes, and which remembers what it was asked."""

import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


@dataclass
class Request:
    method: str
    path: str
    headers: dict  # names in lower case
    body: bytes
    at: float
    caller: str = ""  # its address


class Site:
    def __init__(self, host, port, scheme):
        self.port = port
        self.origin = f"{scheme}://{host}:{port}"
        self.url = f"{self.origin}/"
        self.requests = []
        self._routes = {}

    def publish(self, body, path="/", **answer):
        """Serve `body` at `path`: text, bytes, or a function from a Request to an Answer."""
        self._routes[path] = body if callable(body) else lambda _: Answer(body, **answer)
        return self.origin + path

    def redirect(self, path, to, status=302):
        return self.publish("", path, status=status, headers={"Location": to})

    def requests_for(self, path="/"):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        self.requests.append(request)
        route = self._routes.get(request.path) or self._routes.get(request.path.partition("?")[0])
        return route(request) if route else Answer("Not found", status=404)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        answer = self.server.site.answer(
            Request(self.command, self.path, headers, sent, time.time(), self.client_address[0])
        )
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        usual = {"Content-Type": answer.content_type, "Content-Length": len(body)}
        for name, value in (usual | answer.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):  # clients hang up on purpose
            super().handle_error(request, address)


@contextmanager
def running_site(host="127.0.0.1", tls=None, port=0):
    server = _Server((host, port), _Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.site = Site(host, server.server_port, "https" if tls else "http")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server.site
    finally:
        server.shutdown()
        server.server_close()


def document(body, title="A page", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    )
