"""The operator's own certificate authorities, for the browser."""

import asyncio
import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import certifi

from pagequilt_fetcher.browser import nss_database

log = logging.getLogger(__name__)

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.+?)-----END", re.DOTALL)


def _certificates_in(file: str) -> set[bytes]:
    with suppress(OSError):  # as OpenSSL passes over a file that it cannot read
        return {b"".join(text.split()) for text in _CERTIFICATE.findall(Path(file).read_bytes())}
    return set()


async def add_authorities(home: Path) -> bool:
    """Have a browser with this home trust what SSL_CERT_FILE names. False if nothing was added."""
    if sys.platform != "linux" or not (file := os.environ.get("SSL_CERT_FILE")):
        return False
    # The browser has its own list of the public ones, and adding them all would take seconds.
    if not (own := _certificates_in(file) - _certificates_in(certifi.where())):
        return False
    maker = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", nss_database.__file__, home / ".pki" / "nssdb"),
        stdin=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    said = (await maker.communicate(b"\n".join(own)))[1].decode(errors="replace").strip()
    if maker.returncode:
        log.warning("the browser cannot be given SSL_CERT_FILE: %s", said.rpartition("\n")[2])
    return not maker.returncode
