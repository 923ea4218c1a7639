"""A pytest plugin: people other than the administrator."""

from contextlib import AsyncExitStack

import httpx
import pytest

from tests.support.quilt import Quilt


@pytest.fixture
async def visitor(quilt):
    """Makes clients that are not signed in, each with cookies of its own."""
    async with AsyncExitStack() as stack:

        async def make(url=quilt.url):
            client = httpx.AsyncClient(base_url=url, timeout=60, trust_env=False, verify=False)
            return Quilt(await stack.enter_async_context(client), quilt.runtime)

        yield make


@pytest.fixture
async def stranger(visitor):
    return await visitor()


@pytest.fixture
def invite(quilt, visitor):
    """Makes a user, and returns their browser, signed in by the invitation."""

    async def make(name, **fields):
        invited = await quilt.post("/v1/users", {"name": name} | fields)
        browser = await visitor()
        token = invited["link"].partition("#welcome=")[2]
        session = await browser.post("/v1/session/link", {"token": token})
        browser.api.headers["X-CSRF-Token"] = session["csrf_token"]
        browser.id = invited["id"]
        return browser

    return make


@pytest.fixture
def slow_counts(quilt, monkeypatch):
    """Lets other requests in between a quota's count and the write that follows it."""
    count = quilt.runtime.store.count

    async def count_and_wait(*query):
        counted = await count(*query)
        for _ in range(5):
            await quilt.get("/healthz")
        return counted

    monkeypatch.setattr(quilt.runtime.store, "count", count_and_wait)
