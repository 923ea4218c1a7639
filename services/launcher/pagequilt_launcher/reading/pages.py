"""From what was typed as PAGE to the bytes of a page."""

import argparse
import mimetypes
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec, Self, TypeVar
from urllib.parse import unquote, urlsplit

from pagequilt.blobs.bundles import unpack_bundle
from pagequilt.engine.formats import Wanted, read_page
from pagequilt.engine.html.page import Page, decode
from pagequilt.errors import InputError, PagequiltError
from pagequilt.web.media_types import XHTML, format_of
from pagequilt.web.urls import read_typed_url
from pagequilt.workers.process import DEFAULT_MEMORY_MB, DEFAULT_PAGE_BYTES, DEFAULT_SECONDS
from pagequilt_launcher.reading.worker import ForkedWorker

P = ParamSpec("P")
T = TypeVar("T")
_LIMIT_SETTINGS = (
    "PAGEQUILT_MAX_PAGE_BYTES",
    "PAGEQUILT_PARSE_SECONDS",
    "PAGEQUILT_PARSE_MEMORY_MB",
)
_HOST = re.compile(r"(?P<name>[\w-]+(?:\.[\w-]+)*)(?P<port>:\d+)?(?=[/?#]|$)")


@dataclass(frozen=True)
class RawPage:
    """A page on its way to the worker process, which alone may parse it."""

    body: bytes
    content_type: str
    url: str
    sheets: bytes | None = None  # their packed bundle
    rendered: bool = False

    def parse(self, only: Sequence[Wanted] | None = None) -> Page:
        bundle = unpack_bundle(self.sheets) if self.sheets else None
        return read_page(
            self.body, self.content_type, self.url, bundle, rendered=self.rendered, only=only
        )


def add_page_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pages",
        nargs="+",
        metavar="PAGE",
        help="a URL or a file: HTML, JSON, a feed, XML, CSV, text or PDF",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each page")
    parser.add_argument("--url", help="the address that the saved pages came from")
    parser.add_argument(
        "--render",
        choices=("auto", "never", "always"),
        default="auto",
        help="whether a URL is opened in a browser; auto, the default, does so if it must",
    )


def add_method_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=("default", "classic"),
        default="default",
        help="classic is the 2005 method, kept as a baseline",
    )


class Reader:
    """Loads the pages of one command, and runs jobs on them within the limits."""

    def __init__(self, names: Sequence[str], arguments: argparse.Namespace) -> None:
        self._saved_from = read_typed_url(arguments.url) if arguments.url else ""
        self._max_bytes, seconds, memory_mb = _limits()
        self._worker = ForkedWorker(seconds, memory_mb)
        self._fetched: dict[str, list[RawPage | PagequiltError]] = {}
        if urls := [name for name in names if _is_url(name)]:
            # Imported late: files need no HTTP client.
            from pagequilt_launcher.fetching import fetch_pages

            for url, page in zip(urls, fetch_pages(urls, arguments.render), strict=True):
                outcome = page if isinstance(page, PagequiltError) else RawPage(*page)
                self._fetched.setdefault(url, []).append(outcome)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def load(self, name: str) -> RawPage:
        if name not in self._fetched:
            return _read_file(name, self._saved_from, self._max_bytes)
        outcome = self._fetched[name].pop(0)
        if isinstance(outcome, PagequiltError):
            raise outcome
        return outcome

    def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._worker.run(job, *args, **kwargs)


def _limits() -> tuple[int, float, int]:
    if not any(name in os.environ for name in _LIMIT_SETTINGS):
        # Reading the settings would take longer than most pages do.
        return DEFAULT_PAGE_BYTES, DEFAULT_SECONDS, DEFAULT_MEMORY_MB
    from pagequilt.settings import read_settings

    settings = read_settings(os.environ)
    return settings.max_page_bytes, settings.parse_seconds, settings.parse_memory_mb


def _is_url(name: str) -> bool:
    """`example.com/news` is a URL and `news.html` a file, unless such a file or folder exists."""
    typed = name.strip(' \t\r\n<>"')
    if os.path.lexists(name) or typed.startswith("file:"):
        return False
    if "://" in typed:
        return True
    host = _HOST.match(typed)
    if not host or os.path.lexists(host[0]):
        return False
    if host["port"] or re.fullmatch(r"localhost|\d+(\.\d+){3}", host["name"]):
        return True
    from publicsuffixlist import PublicSuffixList

    return bool(PublicSuffixList(accept_unknown=False).privatesuffix(host["name"]))


def _read_file(name: str, url: str, max_bytes: int) -> RawPage:
    path = Path(unquote(urlsplit(name).path) if name.startswith("file://") else name)
    try:
        with Path("/dev/stdin" if name == "-" else path).open("rb") as file:
            body = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError("There is no such file.") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Name the files in it.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    if len(body) > max_bytes:
        raise InputError(
            f"The page is larger than {max_bytes / 2**20:g} MB (PAGEQUILT_MAX_PAGE_BYTES)."
        )
    if path.suffix.lower() in (".mht", ".mhtml"):
        return _from_archive(body, url)
    kind = _media_type(path, body)
    format_of(kind, body, url)  # raises if it has none
    return RawPage(body, kind, url)


def _media_type(path: Path, body: bytes) -> str:
    start = decode(body[:1024]).lstrip()
    kind, compression = mimetypes.guess_type(path.name)
    if start.startswith("<"):
        if kind == XHTML:
            return XHTML
        is_xml = start.startswith("<?xml") or (kind or "").endswith("xml")
        # Whatever else the file is called, it is a page.
        return "application/xml" if is_xml and kind != "text/html" else "text/html"
    if compression:
        raise InputError(f"This is a {compression} archive. Unpack it first.")
    if kind in (None, "text/html") and "\0" in start:
        return "application/octet-stream"
    return kind or ("text/html" if "</" in start else "text/plain")


def _from_archive(body: bytes, url: str) -> RawPage:
    """What a browser saves as "Web page, single file"."""
    from email import message_from_bytes

    for part in message_from_bytes(body).walk():
        content = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(content, bytes):
            return RawPage(
                content, str(part["content-type"]), url or str(part.get("content-location", ""))
            )
    raise InputError("This archive holds no HTML page.")
