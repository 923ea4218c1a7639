"""What a site answered, in one shape for plain HTTP and for the browser."""

from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from pagequilt.errors import FetchError
from pagequilt.ids import digest
from pagequilt.records.targets import Problem, Untried
from pagequilt.web.media_types import format_of
from pagequilt.web.outbound import Reply
from pagequilt.web.rendered import Rendered
from pagequilt_fetcher.browser.driver import Look

_RENDERED_TYPE = "text/html; charset=utf-8"
_ADVICE = {
    401: " The page needs a sign-in: give the source a name and a password, or its cookies.",
    403: " The site may turn robots away, or need a sign-in.",
}


class PageGoneError(FetchError):
    """The site says that there is no such page."""


@dataclass(frozen=True)
class Answer:
    """What the site showed, over HTTP or in the browser, whatever its status."""

    url: str
    status: int
    content_type: str
    body: bytes
    challenge: str  # its WWW-Authenticate header
    rendered: bool

    @classmethod
    def of(cls, got: Reply | Rendered, *, with_nodes: bool = False) -> "Answer":
        challenge = got.headers.get("www-authenticate", "")
        if isinstance(got, Reply):
            media = got.headers.get("content-type", "")
            return cls(got.url, got.status, media, got.body, challenge, rendered=False)
        html = got.html_with_nodes if with_nodes and isinstance(got, Look) else got.html
        body = html.encode("utf-8", "replace")
        return cls(got.url, got.status, _RENDERED_TYPE, body, challenge, rendered=True)

    @property
    def digest(self) -> str:
        return digest(self.body)


@dataclass(frozen=True)
class Loaded:
    url: str
    content_type: str
    body: bytes
    rendered: bool = False
    is_html: bool = True  # other formats have no scripts or stylesheets
    etag: str | None = None
    last_modified: str | None = None
    compared: bool = False  # plain HTTP was weighed against the browser, and `rendered` won or not
    untried: Untried | None = None
    scripts: str = ""
    trial_problem: Problem | None = None
    had_outage: bool = False

    @cached_property
    def digest(self) -> str:
        return digest(self.body)


def as_plain(reply: Reply) -> Loaded:
    require_success(reply.status)
    headers = reply.headers
    return Loaded(
        url=reply.url,
        content_type=headers.get("content-type", ""),
        body=reply.body,
        is_html=format_of(headers.get("content-type", ""), reply.body, reply.url) == "html",
        etag=_echoable(headers.get("etag")),
        last_modified=_settled_date(headers.get("last-modified"), headers.get("date")),
    )


def as_loaded(rendered: Rendered) -> Loaded:
    body = rendered.html.encode("utf-8", "replace")
    return Loaded(
        rendered.url, _RENDERED_TYPE, body, rendered=True, had_outage=bool(rendered.outage)
    )


def require_success(status: int) -> None:
    if status not in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        advice = _ADVICE.get(status, "")
        kind = PageGoneError if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) else FetchError
        raise kind("http_error", f"The site answered HTTP {status}{phrase}.{advice}")


def _echoable(value: str | None) -> str | None:
    return value if value and value.isascii() and value.isprintable() else None


def _settled_date(last_modified: str | None, answered_at: str | None) -> str | None:
    """The Last-Modified date, if it is safe to send back.

    A page that was modified in the second that it was sent may change again under the same date.
    """
    return None if last_modified == answered_at else _echoable(last_modified)
