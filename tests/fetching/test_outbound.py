import gzip
import ssl
import threading
import tracemalloc
import zlib

import brotli
import pytest
import trustme
import zstandard

from pagequilt.errors import FetchError
from tests.support.quilt import free_port
from tests.support.site import Answer, running_site

CODINGS = {
    "gzip": lambda body: gzip.compress(body, 1),
    "br": lambda body: brotli.compress(body, quality=1),
    "deflate": lambda body: zlib.compress(body, 1),
    "Deflate": lambda body: zlib.compress(body, 1, wbits=-15),  # without zlib's header
    "zstd": zstandard.compress,
    "gzip, gzip": lambda body: gzip.compress(gzip.compress(body, 1)),
}


@pytest.mark.parametrize("coding", CODINGS)
async def test_compressed_answer_is_unpacked(outbound, site, coding):
    url = site.publish(CODINGS[coding](b"<p>hello"), headers={"Content-Encoding": coding})
    assert (await outbound.request("GET", url)).body == b"<p>hello"


@pytest.mark.parametrize("coding", CODINGS)
async def test_bomb_is_refused_without_being_unpacked(outbound, site, coding):
    url = site.publish(CODINGS[coding](bytes(100 * 2**20)), headers={"Content-Encoding": coding})
    tracemalloc.start()
    try:
        with pytest.raises(FetchError, match="larger than 1 MB"):
            await outbound.request("GET", url, max_bytes=2**20)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
async def test_answer_compressed_in_parts_is_read_to_its_end(outbound, site, coding):
    packed = CODINGS[coding](b"<p>one") + CODINGS[coding](b"<p>two")
    url = site.publish(packed, headers={"Content-Encoding": coding})
    assert (await outbound.request("GET", url)).body == b"<p>one<p>two"


async def test_name_that_is_no_coding_is_passed_over(outbound, site):
    url = site.publish("<p>hello", headers={"Content-Encoding": "UTF-8"})
    assert (await outbound.request("GET", url)).body == b"<p>hello"


@pytest.mark.parametrize(
    "framing", [{"Content-Length": 5000}, {"Content-Length": None, "Transfer-Encoding": "chunked"}]
)
async def test_answer_cut_short_is_not_taken_for_the_page(outbound, site, framing):
    url = site.publish("7\r\n<p>half\r\n", headers=framing | {"Connection": "close"})
    with pytest.raises(FetchError, match="before its answer was whole"):
        await outbound.request("GET", url)


@pytest.mark.parametrize("coding", CODINGS)
async def test_compressed_answer_cut_short_is_not_taken_for_the_page(outbound, site, coding):
    page = str(list(range(90_000))).encode()
    packed, headers = CODINGS[coding](page), {"Content-Encoding": coding}
    assert (await outbound.request("GET", site.publish(packed, headers=headers))).body == page
    for end in (1, len(packed) // 2, -1):
        with pytest.raises(FetchError, match="cut short"):
            await outbound.request("GET", site.publish(packed[:end], headers=headers))


async def test_closed_port_is_named(outbound):
    port = free_port()
    with pytest.raises(FetchError, match=f"127.0.0.1:{port} is unreachable: it refused"):
        await outbound.request("GET", f"http://127.0.0.1:{port}/")


async def test_silent_server_meets_the_deadline(outbound, site):
    done = threading.Event()
    url = site.publish(lambda _: done.wait() and Answer())
    with pytest.raises(FetchError, match=r"within 0\.2 seconds"):
        await outbound.request("GET", url, timeout=0.2)
    done.set()


@pytest.fixture
def tls_site(request, tmp_path, monkeypatch):
    name, trusted = request.param
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    with running_site(tls=context) as site:
        site.publish("over TLS")
        yield site


@pytest.mark.parametrize("tls_site", [("127.0.0.1", True)], indirect=True)
async def test_trusted_certificate_is_accepted(tls_site, outbound):
    assert (await outbound.request("GET", tls_site.url)).body == b"over TLS"


@pytest.mark.parametrize("tls_site", [("127.0.0.1", False), ("other.test", True)], indirect=True)
async def test_untrusted_or_misnamed_certificate_is_refused(tls_site, outbound):
    with pytest.raises(FetchError, match="TLS certificate"):
        await outbound.request("GET", tls_site.url)
    assert tls_site.requests == []
