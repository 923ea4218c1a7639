"""URLs as a browser reads them. One parser everywhere, so what is checked is what is fetched."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from ada_url import URL, join_url

from pagequilt.errors import InputError

MAX_URL_LENGTH = 8000  # characters; the least that RFC 9110 asks servers to take
_WEB_SCHEMES = ("http:", "https:")
# "example.com:8080/news" names a port, not a scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_PLAIN_START = re.compile(r"https?://[a-z0-9.:-]+/")
_PASTED_AROUND = ' \t\r\n\u00a0\u200b\u200e\u200f\u3000\ufeff<>"“”'


def read_typed_url(typed: str) -> str:
    """Read a URL as an address bar would, and return it in its normal form."""
    text = typed.strip(_PASTED_AROUND)
    if not text:
        raise InputError("The URL is empty.")
    _check_length(text)
    has_scheme = _SCHEME.match(text)
    try:
        url = URL(text if has_scheme else f"https://{text.removeprefix('//')}")
    except ValueError:
        raise InputError(f"{text!r} is not a valid URL. Try https://example.com/news.") from None
    if url.protocol not in _WEB_SCHEMES:
        raise InputError(f"Only http and https URLs can be fetched, not {url.protocol[:-1]}.")
    if url.username or url.password:
        raise InputError(
            "The URL holds a user name or password. Give them as the source's sign-in instead."
        )
    if not has_scheme and (url.port or url.hostname == "localhost" or is_ip_host(url)):
        # As in browsers, a bare address or port is tried as plain HTTP.
        url = URL(f"http://{text.removeprefix('//')}")
    # A route such as #/inbox chooses what a script shows; any other fragment only scrolls.
    if not url.hash.startswith(("#/", "#!")):
        url.hash = ""
    _check_length(url.href)
    return url.href


def _check_length(url: str) -> None:
    """An escaped letter counts once, so that a URL's normal form is taken again in an import."""
    if len(unquote(url)) > MAX_URL_LENGTH:
        raise InputError(f"The URL is longer than {MAX_URL_LENGTH} characters.")


def is_ip_host(url: URL) -> bool:
    return bool(url.host_type)


def host_of(url: str) -> str:
    return URL(url).hostname


def is_under(host: str, names: Iterable[str]) -> bool:
    """Whether a host is one of these, or a subdomain of one."""
    dotted = f".{host.strip('[]').rstrip('.')}"
    return any(dotted.endswith(f".{name.strip('[]')}") for name in names)


def resolve(base: str, reference: str) -> str | None:
    """The absolute form of a link, in any scheme; None if a browser could not follow it."""
    try:
        return join_url(base, reference)
    except ValueError:
        return None


def is_web_url(url: str) -> bool:
    """Whether an absolute URL in normal form is http or https."""
    return url.startswith(_WEB_SCHEMES)


def origin_of(url: str) -> str:
    # Parsing only the start of a URL lets the pages of a site share the answer.
    start = _PLAIN_START.match(url)
    return _origin_of(start[0] if start else url)


@lru_cache(maxsize=256)
def _origin_of(url: str) -> str:
    return URL(url).origin


def may_get_secrets(source_url: str, url: str) -> bool:
    """Whether `url` is where the user meant a source's cookies and headers to go.

    That is the source's origin, with or without `www.`, and its https twin.
    """
    meant, reached = URL(source_url), URL(url)
    return meant.host.removeprefix("www.") == reached.host.removeprefix(
        "www."
    ) and reached.protocol in (meant.protocol, "https:")
