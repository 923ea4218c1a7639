"""Answers that bend HTTP. The browser is asked too, and must agree."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest
import pytest_asyncio
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.formats import read_page
from pagequilt.errors import FetchError
from pagequilt.settings import read_settings
from pagequilt.web.http1 import parse_head
from pagequilt.web.outbound import Outbound
from pagequilt_fetcher.polite import Secrets
from tests.rendering.browsing import LOOPBACK, open_renderer

in_one_loop = pytest.mark.asyncio(loop_scope="module")

OK, HTML, SIZE = b"HTTP/1.1 200 OK", b"Content-Type: text/html", b"Content-Length: 8"
CHUNKED, PAGE = b"Transfer-Encoding: chunked", b"<p>hello"


def answer(*lines, body=PAGE, end=b"\r\n"):
    return end.join([*lines, b"", body])


READ = {
    "a phrase in Latin-1": answer(b"HTTP/1.1 200 Trouv\xe9", HTML, SIZE),
    "an error in Latin-1": answer(b"HTTP/1.1 404 Non Trouv\xe9", HTML, SIZE),
    "no phrase": answer(b"HTTP/1.1 200", HTML, SIZE),
    "no status": answer(b"HTTP/1.1", HTML, SIZE),
    "lower case and spaces": answer(b"http/1.1   200  ok", HTML, SIZE),
    "another version": answer(b"HTTP/2 200", HTML, SIZE),
    "a line break first": b"\r\n" + answer(OK, HTML, SIZE),
    "bare line feeds": answer(OK, HTML, SIZE, end=b"\n"),
    "1,300 headers": answer(OK, *(b"X-%d: 1" % n for n in range(1300)), HTML, SIZE),
    "a header of 100 KB": answer(OK, b"X-Policy: " + b"a" * 100_000, HTML, SIZE),
    "a space before the colon": answer(OK, b"X-Foo : 1", HTML, b"Content-Length : 8"),
    "lines that are no headers": answer(OK, b"oops", b": 1", b"A B: 1", b"\xe9: 1", HTML, SIZE),
    "a folded header": answer(OK, b"Content-Type:", b"\ttext/html", SIZE),
    "control characters": answer(OK, b"X-Foo: \x01\x7f\xff", HTML, SIZE),
    "the length twice": answer(OK, HTML, SIZE, SIZE),
    "the length as a list": answer(OK, HTML, b"Content-Length: 8, 8"),
    "a length that is no number": answer(OK, HTML, b"Content-Length: eight"),
    "more than the length": answer(OK, HTML, SIZE, body=PAGE + b" and more"),
    "no length": answer(b"HTTP/1.0 200 OK", HTML),
    "two types": answer(OK, b"Content-Type: text/plain", HTML, SIZE),
    "early hints": answer(b"HTTP/1.1 103 Early Hints", body=answer(OK, HTML, SIZE)),
    "chunks and a length": answer(
        OK, HTML, b"Content-Length: 3", CHUNKED, body=b"8\r\n<p>hello\r\n0\r\n\r\n"
    ),
    "loose chunks": answer(OK, HTML, CHUNKED, body=b"3 \n<p>\n05;a=b\r\nhello\r\n0\nA: 1\n\nx"),
    "chunks claimed by HTTP/1.0": answer(b"HTTP/1.0 200 OK", HTML, CHUNKED),
    "zstd unasked": answer(OK, HTML, b"Content-Encoding: zstd", body=zstandard.compress(PAGE)),
}
REFUSED = {
    "two lengths": answer(OK, HTML, SIZE, b"Content-Length: 7"),
    "two places": answer(b"HTTP/1.1 302 Found", b"Location: /a", b"Location: /b", SIZE),
    "a null byte": answer(OK, b"X-Foo: \0", HTML, SIZE),
    "an endless head": answer(OK, b"X-Foo: " + b"a" * 300_000, HTML, SIZE),
    "another protocol": b"SSH-2.0-OpenSSH_9.2\r\n",
}


@asynccontextmanager
async def serving(*answers, piece=10**6):
    """Each connection gets these answers to its requests, and is then closed."""
    connections = []

    async def serve(reader, writer):
        connections.append(writer)
        with suppress(OSError, EOFError):
            for each in answers:
                await reader.readuntil(b"\r\n\r\n")
                for start in range(0, len(each), piece):
                    writer.write(each[start : start + piece])
                    await asyncio.sleep(0.001)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", connections
    for writer in connections:
        writer.close()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def both():
    async with Outbound(read_settings({}, **LOOPBACK)) as outbound, open_renderer() as renderer:
        yield outbound, renderer


@in_one_loop
@pytest.mark.parametrize("case", READ)
async def test_what_the_browser_reads_is_read(both, case):
    outbound, renderer = both
    async with serving(READ[case]) as (url, _):
        reply, seen = await outbound.request("GET", url), await renderer.render(url, session="a")
    assert (seen.text, reply.body) == ("hello", PAGE)
    assert (reply.status, reply.headers["content-type"]) == (seen.status, "text/html")


@in_one_loop
@pytest.mark.parametrize("case", REFUSED)
async def test_what_the_browser_refuses_is_refused(both, case):
    outbound, renderer = both
    async with serving(REFUSED[case]) as (url, _):
        with pytest.raises(FetchError, match="not valid HTTP"):
            await outbound.request("GET", url)
        with pytest.raises(FetchError):
            await renderer.render(url, session="a")


@pytest.mark.parametrize("case", ["loose chunks", "early hints", "a line break first"])
async def test_an_answer_may_come_a_byte_at_a_time(outbound, case):
    async with serving(READ[case], piece=1) as (url, _):
        assert (await outbound.request("GET", url)).body == PAGE


async def test_a_connection_is_used_again_and_replaced_when_the_server_drops_it(outbound):
    page = answer(OK, HTML, SIZE)
    async with serving(page, page, b"") as (url, connections):
        for opened in (1, 1, 2):
            assert (await outbound.request("GET", url)).body == PAGE
            assert len(connections) == opened


async def test_a_post_is_never_sent_twice(outbound):
    async with serving(answer(OK, HTML, SIZE), b"") as (url, connections):
        await outbound.request("POST", url)
        with pytest.raises(FetchError, match="closed the connection"):
            await outbound.request("POST", url)
        assert len(connections) == 1


async def test_what_is_left_of_one_answer_is_not_taken_for_the_next(outbound):
    stray = answer(b"HTTP/1.1 500 Stray", SIZE)
    async with serving(answer(OK, HTML, SIZE) + stray, b"") as (url, _):
        assert [(await outbound.request("GET", url)).status for _ in range(2)] == [200, 200]


async def test_a_header_cannot_start_another(outbound, site):
    with pytest.raises(FetchError, match="line break"):
        await outbound.request("GET", site.url, headers={"x-note": "a\r\nx-other: b"})
    assert site.requests == []


@pytest.mark.parametrize(
    "sent", [{"Location": "/br\xfccke"}, {"Location": "/br%FCcke", "location": "/br%FCcke"}]
)
async def test_a_redirect_leads_where_it_leads_a_browser(client, site, sent):
    site.publish("there", "/br%FCcke")
    assert (await client.get_page(site.publish("", status=302, headers=sent))).body == b"there"


@pytest.mark.parametrize("content_type", ["text/html", "text/plain"])
def test_an_undeclared_encoding_is_guessed_with_the_sites_country(content_type):
    assert "£5" in read_page(b"Tea \xa35", content_type, "https://shop.example.uk/").dom.text()


@given(st.lists(st.sampled_from([SIZE, CHUNKED, b"Location:", b"\n", b"\r", b" "]) | st.binary()))
def test_any_head_is_refused_or_gives_clean_headers(parts):
    with suppress(ValueError):
        for name, value in parse_head(OK + b"\n" + b"".join(parts), "GET").headers:
            assert name and not set(name + value) & set(b"\r\n\0")


@pytest.mark.parametrize(
    ("set_cookie", "sent"),
    [
        ("id=new", "id=new; lang=en"),
        ("id=; Max-Age=0", "lang=en"),
        ("id=new; Path=/elsewhere", "id=old; lang=en"),
        ("name=Zo\xeb", "name=Zo\xeb; id=old; lang=en"),  # in Latin-1
        ("id=voil\xc3\xa0!", "id=voil\xc3\xa0!; lang=en"),  # in UTF-8
    ],
)
async def test_a_cookie_that_a_redirect_sets_takes_the_place_of_the_sources(
    client, site, set_cookie, sent
):
    url = site.publish("", status=302, headers={"Location": "/next", "Set-Cookie": set_cookie})
    await client.get_page(url, secrets=Secrets(url, "id=old; lang=en"))
    assert site.requests_for("/next")[0].headers["cookie"] == sent
