"""TLS that opens what Chromium opens. Every handshake is verified."""

import ssl
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from pagequilt.errors import FetchError
from pagequilt.web.streams import Stream

if TYPE_CHECKING:
    from cryptography import x509

    from pagequilt.web.issuers import Download, Issuers

# Python's own choice, and Chromium's older ones. Level 1 admits its 1024-bit keys, but no SHA-1.
_CIPHERS = (
    "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:"
    "AES256-SHA:DHE+AES:!aNULL:!aDSS:!PSK:!AESCCM:@SECLEVEL=1"
)
_LEGACY_SERVER_CONNECT = 0x4  # to servers without RFC 5746; `ssl` names it from Python 3.12
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")
_WRONG_NAME = (62, 64)  # OpenSSL's codes, for a host and for an address
_KEPT_HOSTS = 64  # whose chains were mended; a context holds about 1 MB


class _RefusedError(ssl.SSLError):
    def __init__(self, why: str, sent: list[bytes]) -> None:
        super().__init__(why)
        self.why = why
        self.sent = sent  # the server's chain, if more certificates could help it


class _Handshake(ssl.SSLObject):
    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            sent = [] if error.verify_code in _WRONG_NAME else self._chain("unverified")
            raise _RefusedError(error.verify_message, sent) from None
        # OpenSSL takes intermediates only into the store that also holds the authorities. It ends
        # a chain at any of them that looks self-signed.
        assert isinstance(self.context, _Context)
        if self.context.untrusted and self._chain("verified")[-1] in self.context.untrusted:
            raise _RefusedError("its issuer is not a trusted authority", [])

    def _chain(self, which: str) -> list[bytes]:
        # These methods are public only from Python 3.13.
        chain = getattr(self._sslobj, f"get_{which}_chain")()  # type: ignore[attr-defined]
        return [ssl.PEM_cert_to_DER_cert(each.public_bytes()) for each in chain or ()]


class _Context(ssl.SSLContext):
    sslobject_class = _Handshake
    untrusted: frozenset[bytes]


def _new_context(intermediates: frozenset[bytes]) -> _Context:
    context = _Context(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers(_CIPHERS)
    context.set_alpn_protocols(["http/1.1"])
    context.load_default_certs()
    context.untrusted = intermediates
    if intermediates:
        context.load_verify_locations(cadata=b"".join(intermediates))
    return context


class Tls:
    def __init__(self, download: "Download") -> None:
        self._download = download
        self._mended: dict[tuple[str, int], _Context] = {}
        self._contexts: WeakValueDictionary[frozenset[bytes], _Context] = WeakValueDictionary()

    @cached_property
    def _usual(self) -> _Context:
        return _new_context(frozenset())  # 20 ms that plain HTTP need not pay

    @cached_property
    def _issuers(self) -> "Issuers":
        from pagequilt.web.issuers import Issuers  # 8 MB that whole chains need not pay

        return Issuers(self._download)

    async def connect(self, host: str, port: int, dial: Callable[[], Awaitable[Stream]]) -> Stream:
        """If the chain lacks an issuer or has a stale one, fetch that and try again."""
        try:
            return await self._connect(host, port, dial)
        except _RefusedError as error:
            message = f"The TLS certificate of {host} was refused: {error.why}."
        except OSError as error:
            if getattr(error, "reason", None) in _NOT_TLS:
                message = f"{host} does not speak TLS. If it is plain HTTP, use http://."
            else:
                message = (
                    f"No TLS connection could be made to {host}. It broke off the handshake, or "
                    "offers only versions or ciphers that browsers have given up."
                )
        raise FetchError("tls", message)

    async def _connect(self, host: str, port: int, dial: Callable[[], Awaitable[Stream]]) -> Stream:
        context = self._mended.pop((host, port), self._usual)
        asked: dict[str, list[x509.Certificate]] = {}
        tried = set()
        while True:
            stream = await dial()
            tried.add(context.untrusted)
            try:
                await stream.start_tls(context, host)
                break
            except _RefusedError as error:
                found = await self._issuers.next_candidates(error.sent, asked)
                while found and found in tried:
                    found = await self._issuers.next_candidates(error.sent, asked)
                if found in tried:
                    raise
                context = self._context_with(found)
        if context.untrusted:
            self._mended[host, port] = context
            if len(self._mended) > _KEPT_HOSTS:
                del self._mended[next(iter(self._mended))]
        return stream

    def _context_with(self, intermediates: frozenset[bytes]) -> _Context:
        if not intermediates:
            return self._usual
        if (context := self._contexts.get(intermediates)) is None:
            context = self._contexts[intermediates] = _new_context(intermediates)
        return context
