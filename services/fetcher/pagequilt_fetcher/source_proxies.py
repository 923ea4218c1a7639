"""Sending all that is fetched for a source through the proxy that it has chosen."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy, chosen_proxy
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime


@asynccontextmanager
async def through_proxy_of(runtime: Runtime, source: Source) -> AsyncIterator[None]:
    """Raises FetchError if that proxy cannot be used: the source must not go another way."""
    token = chosen_proxy.set(await _load(runtime, source.proxy_id) if source.proxy_id else None)
    try:
        yield
    finally:
        chosen_proxy.reset(token)


async def _load(runtime: Runtime, proxy_id: str) -> Proxy:
    named = await runtime.store.get(NamedProxy, proxy_id)
    if named is None:
        raise FetchError(
            "proxy",
            "This source's proxy has been deleted, or belongs to another installation. Choose "
            "another, or none, in the source's settings; until then it is not fetched.",
        )
    proxy = replace(Proxy.parse(named.url), id=named.id, name=named.name, username=named.username)
    if named.lost_secrets(runtime.keys):
        raise FetchError(
            "proxy",
            f"{proxy.title} has a password that was encrypted with a key that pagequilt no longer "
            "has. An administrator must enter it again; until then the source is not fetched.",
        )
    return replace(proxy, password=runtime.keys.decrypt(named.password))
