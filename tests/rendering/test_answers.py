"""Statuses, failures and limits."""

import socket
import ssl

import httpx
import pytest
import pytest_asyncio
import trustme

from pagequilt.errors import FetchError
from pagequilt.web.outbound import Reply
from tests.rendering.browsing import USER_AGENT, open_renderer
from tests.support.site import document, running_site

pytestmark = pytest.mark.asyncio(loop_scope="module")

LIMIT = 200_000


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def render():
    async with open_renderer(max_page_bytes=LIMIT, blocklist="blocked.localhost") as renderer:
        yield renderer.render


async def failure_of(rendering):
    with pytest.raises(FetchError) as caught:
        await rendering
    return caught.value.code


@pytest.mark.parametrize(
    ("status", "body", "more"),
    [
        (429, "Slow down", {}),
        (503, "", {}),
        (401, "", {"WWW-Authenticate": "Basic realm=x"}),
        (404, "", {"Content-Type": "application/json"}),
        (204, "", {}),
    ],
)
async def test_any_status_is_a_result(render, site, status, body, more):
    site.publish(body, status=status, headers={"Retry-After": "7", **more})

    rendered = await render(site.url, session="shared")

    assert (rendered.status, rendered.headers["retry-after"]) == (status, "7")
    assert rendered.text == body
    assert site.requests[0].headers["user-agent"] == USER_AGENT


ANSWERS = {
    "pdf": ("not_html", "%PDF-1.4", {"content_type": "application/pdf"}),
    "json": ("not_html", "{}", {"content_type": "application/json"}),
    "download": ("not_html", "<p>", {"headers": {"Content-Disposition": "attachment"}}),
    "loop": ("redirect_loop", "", {"status": 302, "headers": {"Location": "/"}}),
    "script loop": ("redirect_loop", "<script>location='/?'+Math.random()</script>", {}),
    "to a file": ("bad_url", "", {"status": 302, "headers": {"Location": "file:///nothing"}}),
    "to a blank": ("bad_url", "<script>location='about:blank'</script>", {}),
    "cut short": ("unreachable", "<p>", {"headers": {"Content-Length": 99, "Connection": "close"}}),
    "large": ("too_large", "x" * (LIMIT + 1), {}),
    "grows large": ("too_large", f"<script>document.write('x '.repeat({LIMIT}))</script>", {}),
    "loads too much": (
        "too_large",
        f"<script>setInterval(()=>fetch('/'),9)//{'x' * 99999}</script>",
        {},
    ),
}


@pytest.mark.parametrize("name", ANSWERS)
async def test_what_is_no_page_is_named(render, site, name):
    code, body, answer = ANSWERS[name]

    assert await failure_of(render(site.publish(body, **answer), session="shared")) == code


@pytest.mark.parametrize("url", ["file:///nothing", "data:text/html,x", "chrome://version", "x"])
async def test_only_web_addresses_are_opened(render, url):
    assert await failure_of(render(url)) == "bad_url"


async def test_a_closed_port_and_a_blocklisted_site_are_named(render, site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        assert await failure_of(render(url)) == "unreachable"
    assert await failure_of(render(f"http://blocked.localhost:{site.port}/")) == "blocklisted"
    assert not site.requests


async def test_an_untrusted_certificate_is_refused(render):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with running_site(tls=tls) as site:
        assert await failure_of(render(site.publish("Secret"))) == "tls"
        assert not site.requests


async def test_an_answer_in_hand_spares_the_first_request(render, site):
    site.publish("from the site", "/part")
    body = document(
        "Café <script>fetch('/part').then(r=>r.text()).then(t=>document.body.append(t))</script>"
    )
    headers = httpx.Headers({"content-type": "text/html; charset=utf-8", "content-encoding": "br"})

    rendered = await render(site.url, answer=Reply(site.url, 200, headers, body.encode()))

    assert rendered.text == "Café from the site"
    assert not site.requests_for("/")
