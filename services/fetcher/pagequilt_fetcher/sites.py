"""Which URLs belong together, for pacing and for the blocklist."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ada_url import URL

from pagequilt.web.urls import host_of, is_ip_host, is_under

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # slow to load, and not needed for addresses

    return PublicSuffixList()


@lru_cache(maxsize=10_000)
def site_of(origin: str) -> str:
    """The registrable domain; without one, the address or name with its port."""
    url = URL(origin)
    if is_ip_host(url):
        return url.host
    return _suffixes().privatesuffix(url.hostname.rstrip(".")) or url.host


def is_listed(url: str, hosts: Iterable[str]) -> bool:
    return is_under(host_of(url), hosts)
