"""One HTTP request to the outside, through the address guard and within limits."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import httpx

from pagequilt import __version__
from pagequilt.errors import FetchError
from pagequilt.settings.fetching import FetchSettings
from pagequilt.web.codings import unpack
from pagequilt.web.dialing import Dialer
from pagequilt.web.guard import AddressGuard
from pagequilt.web.tls import Tls
from pagequilt.web.transport import Transport
from pagequilt.web.urls import host_of, is_under, is_web_url, resolve

__all__ = ["FetchError", "Outbound", "Reply", "user_agent"]

MAX_ISSUER_BYTES = 64 * 1024
ISSUER_SECONDS = 5.0
_MOST_ISSUER_REQUESTS = 3  # for one file, with its redirects
# Below this, unpacking even a bomb up to the cap is quicker than handing it to a thread.
_INLINE_UNPACK_BYTES = 256 * 1024


def user_agent(settings: FetchSettings) -> str:
    contact = f"; +{settings.contact}" if settings.contact else ""
    return f"Mozilla/5.0 (compatible; pagequilt/{__version__}{contact})"


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes  # with its content coding undone


class Outbound:
    """Follows no redirect and keeps no cookie, so nothing passes from one request to another."""

    def __init__(self, settings: FetchSettings) -> None:
        self.guard = AddressGuard(settings)
        self._settings = settings
        self._headers = {
            "user-agent": user_agent(settings),
            "accept": "*/*",
            "accept-encoding": "gzip, deflate, br",
        }
        self._transport = Transport(Dialer(settings, self.guard), Tls(self._download_issuer))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.aclose()

    async def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        max_bytes: int | None = None,
        truncate: bool = False,
        timeout: float | None = None,
        wants_body: Callable[[int, httpx.Headers], bool] | None = None,
    ) -> Reply:
        """Any status is a Reply; no answer is a FetchError.

        A body past `max_bytes` is an error too, or with `truncate` is cut there. `wants_body` sees
        the status and headers, and can spare the download. Headers are sent as UTF-8, with lone
        surrogates standing for other bytes.
        """
        if not is_web_url(url):
            raise FetchError("bad_url", "Only http and https URLs can be fetched.")
        limit = max_bytes or self._settings.max_page_bytes
        seconds = timeout or self._settings.fetch_timeout
        sent = self._headers | {name.lower(): value for name, value in (headers or {}).items()}
        try:
            request = httpx.Request(method, url, headers=_as_bytes(sent), content=content)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchError("bad_url", f"The URL cannot be requested: {error}") from None
        host = request.url.netloc.decode()
        try:
            async with asyncio.timeout(seconds):
                response = await self._transport.handle_async_request(request)
                try:
                    wanted = not wants_body or wants_body(response.status_code, response.headers)
                    body = await _read(response, limit) if wanted else b""
                finally:
                    await response.aclose()
        except TimeoutError:
            message = f"{host} did not finish answering within {seconds:g} seconds."
            raise FetchError("timeout", message) from None
        except EOFError:
            message = f"{host} closed the connection before its answer was whole."
            raise FetchError("unreachable", message) from None
        except httpx.InvalidURL as error:
            raise FetchError("bad_url", f"The URL cannot be requested: {error}") from None
        except ValueError as error:
            message = f"The answer from {host} is not valid HTTP: {error}."
            raise FetchError("bad_answer", message) from None
        if len(body) > limit and not truncate:
            raise FetchError("too_large", f"The answer is larger than {limit / 2**20:.3g} MB.")
        return Reply(url, response.status_code, response.headers, body[:limit])

    async def _download_issuer(self, named: str) -> bytes:
        url = resolve(named, named)
        for _ in range(_MOST_ISSUER_REQUESTS):
            if not (url and url.startswith("http:")):
                break
            if is_under(host_of(url), self._settings.blocklist):
                break
            reply = await self.request(
                "GET", url, max_bytes=MAX_ISSUER_BYTES, timeout=ISSUER_SECONDS
            )
            if reply.status == 200:
                return reply.body
            url = resolve(url, reply.headers["location"]) if "location" in reply.headers else None
        raise FetchError("tls", "The issuer's certificate is not to be had.")


def _as_bytes(headers: Mapping[str, str]) -> dict[bytes, bytes]:
    # Some servers know a name only as browsers spell it.
    return {
        name.title().encode(): value.encode(errors="surrogateescape")
        for name, value in headers.items()
    }


async def _read(response: httpx.Response, limit: int) -> bytes:
    """The body, or somewhat more than `limit` bytes of it."""
    chunks = []
    size = 0
    assert isinstance(response.stream, httpx.AsyncByteStream)
    async for chunk in response.stream:  # `aiter_raw` would only copy each piece
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            break
    raw = b"".join(chunks)
    coding = response.headers.get("content-encoding")
    if not coding or not raw:
        return raw
    if size < _INLINE_UNPACK_BYTES:
        return unpack(raw, coding, limit)
    return await asyncio.to_thread(unpack, raw, coding, limit)
