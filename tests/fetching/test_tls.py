"""Chains and ciphers. The browser is asked too, and must agree."""

import ssl
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs7,
)

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy, chosen_proxy
from pagequilt.web.issuers import MOST_DOWNLOADS
from tests.rendering.browsing import open_renderer
from tests.support.proxies import running_proxy
from tests.support.site import running_site

pytestmark = pytest.mark.settings(allow_networks="127.0.0.0/30")


def named(name):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])


class Certificate:
    """An authority's, or a server's if its name is an address."""

    def __init__(self, name, issuer=None, issuer_at=None, *, key=None, days=30, signs=False):
        self.name, self.key = name, key or ec.generate_private_key(ec.SECP256R1())
        issuer, now, is_server = issuer or self, datetime.now(UTC), name.startswith("127.")
        builder = x509.CertificateBuilder(
            named(issuer.name),
            named(name),
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=9),
            now + timedelta(days=days),
        ).add_extension(x509.BasicConstraints(signs or not is_server, None), critical=True)
        if is_server:
            names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(name))])
            builder = builder.add_extension(names, critical=False)
        if issuer_at:
            kind = x509.AuthorityInformationAccessOID.CA_ISSUERS
            place = x509.AccessDescription(kind, x509.UniformResourceIdentifier(issuer_at))
            builder = builder.add_extension(x509.AuthorityInformationAccess([place]), False)
        self.signed = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.signed.public_bytes, (Encoding.DER, Encoding.PEM))


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = Certificate("Root")
    (tmp_path / "ca.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return root


@pytest.fixture
def serving(tmp_path):
    @contextmanager
    def serving(leaf, *chain, ciphers=None):
        key = leaf.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (tmp_path / "site.pem").write_bytes(b"".join([key, *(c.pem for c in (leaf, *chain))]))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        if ciphers:
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.load_cert_chain(tmp_path / "site.pem")
        with running_site(tls=context) as site:
            site.publish("hello", headers={"Connection": "close"})
            yield site

    return serving


@pytest.fixture
def offer(site):
    return lambda data: site.publish(data, f"/{abs(hash(data))}.crt", content_type=None)


def leaf_of(issuer, issuer_at=None, **more):
    return Certificate("127.0.0.1", issuer, issuer_at, **more)


async def test_what_the_browser_opens_is_read(root, serving, offer, site, outbound):
    def middle(name):
        return Certificate(name, root)

    one, two, three, four, upper, stale, crossed = map(middle, "1234usc")
    lower = Certificate("Lower", upper, offer(upper.der))
    expired = Certificate("s", root, key=stale.key, days=-1)
    by_a_retired_root = Certificate("c", Certificate("Retired"), key=crossed.key)
    bundle = pkcs7.serialize_certificates([three.signed, root.signed], Encoding.DER)
    rsa_leaf = leaf_of(root, key=rsa.generate_private_key(65537, 2048))
    chains = {
        "whole": [leaf_of(one), one],
        "a short key": [leaf_of(root, key=rsa.generate_private_key(65537, 1024))],
        "missing": [leaf_of(one, offer(one.der))],
        "as PEM": [leaf_of(two, offer(two.pem))],
        "as PKCS 7": [leaf_of(three, offer(bundle))],
        "redirected": [leaf_of(four, site.redirect("/moved", offer(four.der)))],
        "two missing": [leaf_of(lower, offer(lower.der))],
        "the upper one missing": [leaf_of(lower), lower],
        "expired": [leaf_of(stale, offer(stale.der)), expired],
        "by a retired root": [leaf_of(crossed, offer(crossed.der)), by_a_retired_root],
    }
    ciphers = ["AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-SHA", "ECDHE-RSA-AES256-SHA"]
    cases = [(name, chain, None) for name, chain in chains.items()]
    async with open_renderer() as renderer:
        for name, chain, cipher in [*cases, *((each, [rsa_leaf], each) for each in ciphers)]:
            with serving(*chain, ciphers=cipher) as secure:
                assert (await outbound.request("GET", secure.url)).body == b"hello", name
                assert (await renderer.render(secure.url)).text == "hello", name


async def test_what_the_browser_refuses_is_refused(root, serving, offer, outbound):
    middle, stranger, server = Certificate("Middle", root), Certificate("Stranger"), leaf_of(root)
    # To OpenSSL, though not byte for byte, this one's issuer has its own name.
    disguised = Certificate("twin", Certificate("TWIN"))
    under_stranger = Certificate("Under", stranger, offer(stranger.der))
    forger = Certificate("Middle")
    chains = {
        "no address": [leaf_of(middle)],
        "no certificate there": [leaf_of(middle, offer(b"<p>Moved"))],
        "a fetched root": [leaf_of(stranger, offer(stranger.der))],
        "a fetched root in disguise": [leaf_of(disguised, offer(disguised.der))],
        "a fetched chain": [leaf_of(under_stranger, offer(under_stranger.der))],
        "another key": [leaf_of(forger, offer(middle.der))],
        "issued by a server": [leaf_of(server, offer(server.der))],
        "expired": [leaf_of(middle, offer(middle.der), days=-1)],
        "another host's": [Certificate("127.0.0.3", middle, offer(middle.der))],
    }
    async with open_renderer() as renderer:
        for name, chain in chains.items():
            with serving(*chain) as secure:
                for fetch in (outbound.request("GET", secure.url), renderer.render(secure.url)):
                    with pytest.raises(FetchError, match="TLS certificate"):
                        await fetch
                assert secure.requests == [], name


@pytest.mark.parametrize("signs", [False, True])
async def test_a_servers_own_certificate_may_be_trusted(root, serving, tmp_path, outbound, signs):
    own = leaf_of(None, signs=signs)
    (tmp_path / "ca.pem").write_bytes(root.pem + own.pem)
    async with open_renderer() as renderer:
        with serving(own) as secure:
            assert (await outbound.request("GET", secure.url)).body == b"hello"
            assert (await renderer.render(secure.url)).text == "hello"


async def test_an_issuer_is_fetched_once(root, serving, offer, site, outbound):
    middle = Certificate("Middle", root, offer(root.der))
    for _ in range(2):
        with serving(leaf_of(middle, offer(middle.der))) as secure:
            for _ in range(2):
                assert (await outbound.request("GET", secure.url)).status == 200
    assert len(site.requests) == 1


async def test_an_issuer_is_not_fetched_past_the_guard(root, serving, outbound):
    middle = Certificate("Middle", root)
    with (
        running_site("127.0.0.9") as refused,
        serving(leaf_of(middle, refused.publish(middle.der))) as secure,
    ):
        async with open_renderer() as renderer:
            for fetch in (outbound.request("GET", secure.url), renderer.render(secure.url)):
                with pytest.raises(FetchError, match="TLS certificate"):
                    await fetch
    assert refused.requests == []


async def test_an_issuer_is_fetched_through_the_sources_proxy(
    root, serving, offer, site, outbound, tmp_path
):
    middle = Certificate("Middle", root)
    async with running_proxy(tmp_path) as proxy, open_renderer() as renderer:
        chosen_proxy.set(Proxy.parse(proxy.url))
        with serving(leaf_of(middle, offer(middle.der))) as secure:
            await outbound.request("GET", secure.url)
            await renderer.render(secure.url)
    assert [request.caller for request in site.requests] == [proxy.exit] * 2


async def test_a_large_answer_comes_whole(root, serving, outbound):
    body = bytes(range(256)) * 30_000
    with serving(leaf_of(root)) as secure:
        url = secure.publish(body, "/large")
        for _ in range(2):
            assert (await outbound.request("GET", url)).body == body


async def test_a_long_trail_of_issuers_is_given_up(root, serving, offer, site, outbound):
    issuer = root
    for number in range(MOST_DOWNLOADS + 3):
        issuer = Certificate(f"Step {number}", issuer, offer(issuer.der))
    with serving(leaf_of(issuer, offer(issuer.der))) as secure, pytest.raises(FetchError):
        await outbound.request("GET", secure.url)
    assert len(site.requests) == MOST_DOWNLOADS


async def test_a_cipher_that_browsers_refuse_is_not_called_plain_http(root, serving, outbound):
    with (
        serving(leaf_of(root), ciphers="ECDHE-ECDSA-NULL-SHA") as secure,
        pytest.raises(FetchError, match="versions or ciphers"),
    ):
        await outbound.request("GET", secure.url)


async def test_plain_http_is_told_from_tls(site, outbound):
    with pytest.raises(FetchError, match="does not speak TLS"):
        await outbound.request("GET", site.url.replace("http:", "https:"))
