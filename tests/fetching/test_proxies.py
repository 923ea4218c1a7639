import asyncio
import ssl
from contextlib import closing, suppress
from dataclasses import replace

import pytest
import trustme

from pagequilt.encryption import Keyring, new_key
from pagequilt.errors import FetchError, InputError
from pagequilt.proxies import Proxy, chosen_proxy
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.settings import read_settings
from pagequilt.web.outbound import Outbound
from pagequilt_fetcher.browser import proxy as browser_proxy
from pagequilt_fetcher.checks.recording import share_key_of
from pagequilt_fetcher.source_proxies import through_proxy_of
from pagequilt_launcher.stored_secrets import reencrypt_all, report_of_lost
from tests.rendering.browsing import LOOPBACK, open_renderer
from tests.support.browser import require_browser
from tests.support.proxies import PASSWORD, USER, running_proxy
from tests.support.site import Answer, document, running_site
from tests.support.waiting import eventually

DIRECT = "127.0.0.1"


@pytest.fixture(params=["http", "socks5"])
async def proxy(request, tmp_path):
    async with running_proxy(tmp_path, request.param) as proxy:
        yield proxy


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    authority.issue_cert("127.0.0.1", "shop.localhost").configure_cert(context)
    return context


def through(proxy_url, **more):
    return Outbound(read_settings({}, **LOOPBACK, proxy=proxy_url, **more))


def callers(site):
    return {request.caller for request in site.requests}


def tell_caller(request):
    return Answer(document(f"<p id=you>Welcome, visitor from {request.caller}</p>"))


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("proxy.example:3128", "http://proxy.example:3128"),
        (" HTTP://Proxy.example/ ", "http://proxy.example:80"),
        ("socks5h://[::1]", "socks5://[::1]:1080"),
        ("socks5://a:b@proxy.example:80", "socks5://proxy.example:80"),
    ],
)
def test_a_proxys_address_is_read_as_people_write_it(typed, address):
    assert Proxy.parse(typed).address == address


@pytest.mark.parametrize("typed", ["ftp://a:hush@b", "http://a:hush@", "http://a:hush@b/c.pac"])
def test_a_bad_setting_is_named_without_its_password(typed):
    with pytest.raises(InputError, match=r"PAGEQUILT_PROXY.*socks5://HOST:PORT") as refusal:
        read_settings({"PAGEQUILT_PROXY": typed})
    assert "hush" not in str(refusal.value)


async def test_the_installations_proxy_carries_http_tls_and_the_browser(proxy, site, tls):
    with running_site(tls=tls) as secure:
        async with through(proxy.url) as outbound, open_renderer(proxy=proxy.url) as renderer:
            for each in (site, secure):
                # The proxy could not resolve this name.
                url = each.publish("hello").replace(DIRECT, "shop.localhost")
                assert (await outbound.request("GET", url)).body == b"hello"
                assert (await renderer.render(url)).text == "hello"
                assert callers(each) == {proxy.exit}
                assert each.requests[0].headers["host"] == f"shop.localhost:{each.port}"
                assert not any("proxy-authorization" in r.headers for r in each.requests)


async def test_a_proxy_may_itself_be_behind_tls(tmp_path, tls):
    async def pipe(reader, writer):
        with suppress(OSError), closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def unwrap(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection(DIRECT, proxy.port)
        await asyncio.gather(pipe(reader, inner_writer), pipe(inner_reader, writer))

    async with (
        running_proxy(tmp_path) as proxy,
        await asyncio.start_server(unwrap, DIRECT, 0, ssl=tls) as front,
    ):
        url = f"https://{USER}:{PASSWORD}@{DIRECT}:{front.sockets[0].getsockname()[1]}"
        with running_site(tls=tls) as secure:
            async with through(url) as outbound, open_renderer(proxy=url) as renderer:
                assert (await outbound.request("GET", secure.publish("hello"))).body == b"hello"
                assert (await renderer.render(secure.url)).text == "hello"
        assert callers(secure) == {proxy.exit}


async def test_listed_hosts_are_reached_without_it(proxy, site, other_site):
    async with through(proxy.url, no_proxy="127.0.0.2") as outbound:
        for each in (site, other_site):
            await outbound.request("GET", each.url)
    assert callers(site) == {proxy.exit}
    assert len(other_site.requests) == 1 and proxy.exit not in callers(other_site)


async def test_the_guard_holds_through_it(proxy, site):
    with running_site("127.0.0.9") as refused:
        async with through(proxy.url) as outbound, open_renderer(proxy=proxy.url) as renderer:
            with pytest.raises(FetchError, match="PAGEQUILT_ALLOW_NETWORKS"):
                await outbound.request("GET", refused.url)
            with pytest.raises(FetchError, match="PAGEQUILT_ALLOW_NETWORKS"):
                await renderer.render(site.redirect("/", refused.url))
        assert refused.requests == []


async def test_a_proxy_that_fails_is_named_and_not_gone_round(proxy, site):
    async def fails(url, why):
        async with through(url) as outbound:
            with pytest.raises(FetchError, match=f"The proxy in PAGEQUILT_PROXY {why}"):
                await outbound.request("GET", site.url)

    await fails(proxy.address, "asks for a user name")
    await fails(proxy.url.replace(PASSWORD, "wrong"), "refused the user name")
    proxy.stop()
    await fails(proxy.url, "is unreachable: it refused")
    assert site.requests == []


async def test_a_proxy_that_forbids_the_port_says_what_it_must_allow(tmp_path, site):
    async with (
        running_proxy(tmp_path, rules="ConnectPort 443") as proxy,
        through(proxy.url) as outbound,
    ):
        with pytest.raises(FetchError, match=f"must allow CONNECT .* port {site.port}"):
            await outbound.request("GET", site.url)


async def test_renders_keep_to_their_own_proxies_however_many(tmp_path, site, monkeypatch):
    monkeypatch.setattr(browser_proxy, "PROXIES_PER_BROWSER", 1)

    async def seen_from(url):
        chosen_proxy.set(url and Proxy.parse(url))
        return (await renderer.render(site.publish(tell_caller))).text.split()[-1]

    async with (
        running_proxy(tmp_path) as one,
        running_proxy(tmp_path, "socks5", "127.0.0.8") as two,
        open_renderer() as renderer,
    ):
        seen = await asyncio.gather(*map(seen_from, (one.url, None, two.url)))
    assert seen == [one.exit, DIRECT, two.exit]


@pytest.mark.parametrize("render", ["never", "always"])
async def test_all_of_a_source_goes_through_its_proxy_or_nowhere(quilt, site, tmp_path, render):
    if render == "always":
        require_browser()
    site.publish("p{color:red}", "/site.css", content_type="text/css")
    site.publish(
        "<svg xmlns='http://www.w3.org/2000/svg'/>", "/a.svg", content_type="image/svg+xml"
    )
    block = "<div id=b><img src=/a.svg width=50 height=50><p>Ferries run today</div>"
    site.publish(document(block, head="<link rel=stylesheet href=/site.css>"))
    async with running_proxy(tmp_path) as proxy:
        named = await quilt.post("/v1/proxies", {"name": "Lisbon", "url": proxy.url})
        source = await quilt.add_source(site.url, render=render, proxy_id=named["id"])
        component = await quilt.pin(source, "#b")

        async def has_picture():
            return "/v1/assets/" in (await quilt.component(component))["html"]

        await eventually(has_picture)
        assert {each.path for each in site.requests} >= {"/robots.txt", "/site.css", "/a.svg"}

    assert "“Lisbon” is unreachable" in (await quilt.refresh(source))["problem"]["message"]
    await quilt.call("DELETE", f"/v1/proxies/{named['id']}")
    assert "has been deleted" in (await quilt.refresh(source))["problem"]["message"]
    assert callers(site) == {proxy.exit}

    checks = (await quilt.call("PATCH", f"/v1/sources/{source}", {"proxy_id": None}))["checks"]
    assert (await quilt.checked(source, checks + 1))["state"] == "ok"
    assert DIRECT in callers(site)


async def test_choosing_a_proxy_is_no_news_of_the_site(quilt, site, tmp_path):
    async with running_proxy(tmp_path) as proxy:
        named = await quilt.post("/v1/proxies", {"name": "Lisbon", "url": proxy.url})
        source = await quilt.add_source(site.publish(tell_caller))
        component = await quilt.pin(source, "#you")
        await quilt.call("PATCH", f"/v1/sources/{source}", {"proxy_id": named["id"]})
        await quilt.refresh(source)
    assert (await quilt.text_of(component)).endswith(proxy.exit)
    assert await quilt.events(source) == []


def test_sources_with_different_proxies_share_no_fetch():
    source = Source(id="a", owner_id="a", url="https://shop.example/", created_at=0)
    keys = {share_key_of(source.but(proxy_id=id), Target(id="a")) for id in (None, "x", "y")}
    assert len(keys) == 3


async def test_the_password_is_shown_to_nobody_and_stays_with_its_address(quilt, invite):
    user = await invite("user")
    named = await quilt.post("/v1/proxies", {"name": "A", "url": f"u:{PASSWORD}@127.0.0.1:9"})
    path = f"/v1/proxies/{named['id']}"
    assert (named["url"], named["username"]) == ("http://127.0.0.1:9", "u")
    assert PASSWORD not in f"{named}{await quilt.runtime.store.get(NamedProxy, named['id'])!r}"
    assert (await user.get("/v1/proxies"))["items"] == [named | {"url": None, "username": None}]

    assert (await quilt.call("PATCH", path, {"name": "B", "url": named["url"]}))["has_password"]
    assert not (await quilt.call("PATCH", path, {"url": "127.0.0.2:9"}))["has_password"]

    refusal = await user.api.post("/v1/sources", json={"url": "localhost:9", "proxy_id": "none"})
    assert refusal.status_code == 422 and "no such proxy" in refusal.text


async def test_the_password_is_rotated_and_its_loss_is_told(runtime):
    old, new = new_key(), new_key()
    password = Keyring([old]).encrypt(PASSWORD)
    fields = {"name": "Lisbon", "url": "127.0.0.1:9", "username": USER, "password": password}
    await runtime.store.put(NamedProxy(id="p", created_at=0, **fields))
    source = Source(id="a", owner_id="a", url="http://localhost/", created_at=0, proxy_id="p")
    runtime = replace(runtime, keys=Keyring([new]))

    assert "proxy p (Lisbon): password" in await report_of_lost(runtime.store, runtime.keys)
    with pytest.raises(FetchError, match="must enter it again"):
        async with through_proxy_of(runtime, source):
            pass

    assert await reencrypt_all(runtime.store, Keyring([new, old])) == 1
    async with through_proxy_of(runtime, source):
        assert chosen_proxy.get().password == PASSWORD
