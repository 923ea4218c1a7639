"""Which addresses a crawl follows, which it checks, and where it lets them redirect."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from pagequilt.blobs.references import PARTS, Use
from pagequilt.crawls.traps import trap_in
from pagequilt.ids import digest
from pagequilt.web.canonical import Canonical, canonical
from pagequilt.web.urls import is_web_url

if TYPE_CHECKING:  # workers need not import pydantic
    from pagequilt.records.crawls import CrawlProgress, Plan

_FILE_TYPES = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|psd|eps"
    r"|mp[34]|m4[av]|wav|og[gv]|flac|aac|wm[av]|avi|mov|mkv|webm|flv|swf|mpe?g"
    r"|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|rtf|csv"
    r"|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|iso|dmg|exe|msi|apk|deb|rpm|jar|whl|bin"
    r"|css|woff2?|ttf|otf|eot)$",
    re.I,
)


class Policy(Struct, frozen=True, cache_hash=True):  # a key of the caches below, for every link
    """A crawl's plan and what it has learnt, in the form that a worker needs."""

    roots: tuple[str, ...]  # the first URL, and where it led
    scope: str = "site"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    language: str = "english"
    hidden_links: bool = True
    meta_robots: bool = True
    images: bool = False
    check_links: bool = False
    check_outside: bool = False
    columns: tuple[str, ...] = ()
    products: bool = False
    routes: bool = False  # whether `#/inbox` is a page of its own, as it is to a browser
    session_parameters: tuple[str, ...] = ()


def policy_of(plan: "Plan", progress: "CrawlProgress") -> Policy:
    return Policy(
        roots=(plan.url, progress.landing_url or plan.url),
        scope=plan.scope,
        include=plan.include,
        exclude=plan.exclude,
        keywords=plan.keywords,
        language=plan.language,
        hidden_links=plan.hidden_links,
        meta_robots=plan.meta_robots,
        images=plan.images,
        check_links=plan.check_links,
        check_outside=plan.check_outside,
        columns=plan.columns,
        products=plan.products,
        routes=progress.mode != "static",
        session_parameters=progress.session_parameters,
    )


class Address(Struct, frozen=True):
    url: str
    key: str
    refusal: str = ""  # why it is not fetched
    had_session: bool = False


@lru_cache(maxsize=8192)
def address_of(url: str, policy: Policy) -> Address:
    found = canonical_in(url, policy)
    return Address(found.url, digest(found.key.encode()), had_session=found.had_session)


def canonical_in(url: str, policy: Policy) -> Canonical:
    return canonical(url if policy.routes else url.partition("#")[0], policy.session_parameters)


@lru_cache(maxsize=8192)
def judge(url: str, policy: Policy) -> Address | None:
    """None if the URL is outside the crawl's scope."""
    if not in_scope(url, policy):
        return None
    address = address_of(url, policy)
    return replace(address, refusal=_refusal(address.url, policy))


@lru_cache(maxsize=8192)
def why_unchecked(url: str, use: Use, policy: Policy) -> str:
    """Empty if the address may be asked for, to see that it works.

    A page's parts count as inside wherever they are on its site, and need match no `include`.
    """
    if not is_web_url(url):
        return "invalid"
    host = _host_and_path(url)[0]
    if "@" in host:
        return "password"
    if is_excluded(url, policy):
        return "excluded"
    if use in PARTS and any(host == _host_and_path(root)[0] for root in policy.roots):
        return ""
    if not in_scope(url, policy):
        return "" if policy.check_outside else "outside"
    refusal = "" if use in PARTS else _refusal(url, policy)
    return "" if refusal == "file-type" else refusal


def may_be_page(url: str, use: Use, policy: Policy) -> bool:
    """Whether the crawl would visit it, but for its limits and `nofollow`."""
    address = use not in PARTS and is_web_url(url) and judge(url, policy)
    return bool(address and not address.refusal)


def why_not_redirected(url: str, policy: Policy) -> str:
    """Empty if a page of the crawl may send it on to `url`."""
    if is_excluded(url, policy):
        return "excluded"
    if not in_scope(url, policy):
        return "redirected-outside"
    return "" if _is_included(url, policy) else "not-included"


def is_excluded(url: str, policy: Policy) -> bool:
    return bool(policy.exclude) and any(matches(pattern, url) for pattern in policy.exclude)


def _is_included(url: str, policy: Policy) -> bool:
    return not policy.include or any(matches(pattern, url) for pattern in policy.include)


def in_scope(url: str, policy: Policy) -> bool:
    host, path = _host_and_path(url)
    if "@" in host:
        return False  # a crawl never signs in with a password that it found in a link
    for root_host, root_path in map(_host_and_path, policy.roots):
        if policy.scope == "subdomains" and host.endswith(f".{root_host}"):
            return True
        if host == root_host and (policy.scope != "folder" or _in_folder(path, root_path)):
            return True
    return policy.scope == "any"


@lru_cache(maxsize=256)
def _host_and_path(url: str) -> tuple[str, str]:
    host, _, rest = url.partition("//")[2].partition("/")
    return host.removeprefix("www."), "/" + rest.partition("#")[0].partition("?")[0]


def _in_folder(path: str, root: str) -> bool:
    """`/docs`, `/docs/` and `/docs/index.html` all name the folder `/docs/`."""
    parent, _, name = root.rpartition("/")
    folder = root if name and "." not in name else parent
    return path == folder or path.startswith(f"{folder}/")


def _refusal(url: str, policy: Policy) -> str:
    if is_excluded(url, policy):
        return "excluded"
    if not _is_included(url, policy):
        return "not-included"
    if _FILE_TYPES.search(_host_and_path(url)[1]):
        return "file-type"
    return trap_in(url)


def matches(pattern: str, url: str) -> bool:
    """As in robots.txt: `*` is anything, `$` the end, and `/` the start of the path.

    A pattern that starts otherwise may match anywhere in the URL.
    """
    if pattern.startswith("/"):
        url = url[url.index("/", url.index("//") + 2) :]
    else:
        pattern = f"*{pattern}"
    pattern = pattern[:-1] if pattern.endswith("$") else f"{pattern}*"
    return fnmatchcase(unquote(url), re.sub(r"([?\[])", r"[\1]", unquote(pattern)))
