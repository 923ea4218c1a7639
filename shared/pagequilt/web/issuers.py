"""Finding the certificates that a server left out of its chain, where its own ones name them."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

from pagequilt.durations import HOUR
from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy, chosen_proxy

MOST_DOWNLOADS = 5  # for one connection, as in Chromium
_KEPT_SECONDS = HOUR
_KEPT_DOWNLOADS = 128
_MOST_IN_A_FILE = 10
_UNREADABLE = (
    *(ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion),
    *(x509.DuplicateExtension, x509.UnsupportedGeneralNameType),
)
_FORMATS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)

Download = Callable[[str], Awaitable[bytes]]


class Issuers:
    """Nothing here is trusted: it only gathers candidates for OpenSSL to verify."""

    def __init__(self, download: Download) -> None:
        self._download = download
        self._kept: dict[tuple[str, Proxy | None], tuple[float, list[x509.Certificate]]] = {}

    async def next_candidates(
        self, sent: Sequence[bytes], asked: dict[str, list[x509.Certificate]]
    ) -> frozenset[bytes]:
        """Download until there is one more issuer, and return all intermediates known, as DER.

        Empty if there is no more to be had. `asked` is the search so far, and is added to.
        """
        chain = [each for der in sent[:_MOST_IN_A_FILE] for each in _certificates_in(der)]
        while len(asked) < MOST_DOWNLOADS:
            fetched = [each for found in asked.values() for each in found]
            urls = (url for each in (*chain[:1], *fetched, *chain[1:]) for url in _issuers_of(each))
            if (url := next((url for url in urls if url not in asked), None)) is None:
                break
            asked[url] = await self._intermediates_at(url)
            if asked[url]:
                fetched += asked[url]
                # OpenSSL tries one certificate of each name, so a stale one must make way.
                renewed = {each.subject for each in fetched}
                others = [each for each in _intermediates(chain[1:]) if each.subject not in renewed]
                return frozenset(each.public_bytes(Encoding.DER) for each in (*fetched, *others))
        return frozenset()

    async def _intermediates_at(self, url: str) -> list[x509.Certificate]:
        key, now = (url, chosen_proxy.get()), time.monotonic()
        until, found = self._kept.get(key, (now, []))
        if until <= now:
            try:
                found = _intermediates(_certificates_in(await self._download(url)))
            except FetchError:
                return []
            self._kept[key] = now + _KEPT_SECONDS, found
            if len(self._kept) > _KEPT_DOWNLOADS:
                del self._kept[next(iter(self._kept))]
        return found


def _certificates_in(data: bytes) -> list[x509.Certificate]:
    for read in _FORMATS:
        with suppress(*_UNREADABLE):
            return read(data)[:_MOST_IN_A_FILE]
    return []


def _intermediates(certificates: Sequence[x509.Certificate]) -> list[x509.Certificate]:
    now = datetime.now(UTC)
    with suppress(*_UNREADABLE):
        return [
            each
            for each in certificates
            if each.subject != each.issuer
            and each.not_valid_before_utc <= now <= each.not_valid_after_utc
        ]
    return []


def _issuers_of(certificate: x509.Certificate) -> Iterator[str]:
    """As in browsers, only plain http addresses count: another would need a chain of its own."""
    with suppress(x509.ExtensionNotFound, *_UNREADABLE):
        places = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
        for place in places.value:
            is_issuer = place.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            if is_issuer and (url := str(place.access_location.value)).startswith("http://"):
                yield url
