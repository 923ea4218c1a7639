"""Pages as sites really send them, and fetches that fail, through the whole product."""

import gzip

import pytest

from tests.support.quilt import free_port
from tests.support.site import document


async def test_same_text_in_another_encoding_is_no_change(quilt, site):
    page = "<meta charset={}><h1>Новости</h1><p id=a>Привет, мир</p>"
    site.publish(page.format("windows-1251").encode("cp1251"), content_type="text/html")
    source = await quilt.add_source(site.url)
    greeting = await quilt.pin(source, "#a")
    assert await quilt.text_of(greeting) == "Привет, мир"

    site.publish(page.format("utf-8").encode(), content_type="text/html")
    await quilt.refresh(source)
    assert await quilt.text_of(greeting) == "Привет, мир"
    assert await quilt.events(source) == []


@pytest.mark.parametrize(
    ("body", "selector", "text"),
    [
        (b"<p>\x93Deal\x94 \x805", "p", "“Deal” €5"),
        (b"<table id=t><tr><td>7</table>", "#t > tbody > tr > td", "7"),
        (
            b"<div><template shadowrootmode=open><b>Price</b> <slot></slot></template>9.99</div>",
            "div",
            "Price 9.99",
        ),
    ],
)
async def test_page_is_read_as_a_browser_reads_it(quilt, site, body, selector, text):
    site.publish(body, content_type="text/html; charset=iso-8859-1")
    source = await quilt.add_source(f"  {site.url.removeprefix('http://')} ")
    component = await quilt.pin(source, selector)
    assert await quilt.text_of(component) == text

    site.publish(body + b"<!-- again -->", content_type="text/html; charset=iso-8859-1")
    await quilt.refresh(source)
    again = await quilt.component(component)
    assert (again["state"], again["text"]) == ("current", text)


async def test_self_closed_tags_of_xhtml_hold_nothing(quilt, site):
    page = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>'
        '<script src="a.js" /></head><body><div id="a"><div hidden="hidden"/>One<br/>two</div>'
        "<p>Outside</p></body></html>"
    )
    site.publish(page, content_type="application/xhtml+xml")
    component = await quilt.pin(await quilt.add_source(site.url), "#a")
    assert await quilt.text_of(component) == "One\ntwo"


async def test_unreachable_host_is_named(quilt):
    source = await quilt.source(await quilt.add_source(f"http://127.0.0.1:{free_port()}/"))
    assert source["state"] == "failing"
    assert "refused the connection" in source["problem"]["message"]


FAILURES = {
    "HTTP 500": {"body": document("<p id=a>Oops</p>"), "status": 500},
    "HTTP 404": {"body": document("<p id=a>Gone</p>"), "status": 404},
    "PDF": {"body": b"%PDF-1.7", "content_type": "application/pdf"},
    "20 MB": {"body": gzip.compress(bytes(21 * 2**20), 1), "headers": {"Content-Encoding": "gzip"}},
    "PAGEQUILT_PARSE_SECONDS": {"body": "<div>" * 300_000},
    "PAGEQUILT_PARSE_MEMORY_MB": {
        "body": "<p>" + "".join(f"<b id={n}>" for n in range(3000)) + "<p>x" * 3000
    },
}


@pytest.mark.settings(parse_seconds=2, parse_memory_mb=300)
@pytest.mark.parametrize("cause", FAILURES)
async def test_failed_fetch_names_its_cause_and_changes_no_component(quilt, site, cause):
    site.publish(document("<h1>Shop</h1><p id=a>In stock: 4</p>"))
    source = await quilt.add_source(site.url)
    stock = await quilt.pin(source, "#a")

    site.publish(**FAILURES[cause])
    assert cause in (await quilt.refresh(source))["problem"]["message"]
    component = await quilt.component(stock)
    assert (component["state"], component["text"]) == ("current", "In stock: 4")
    assert await quilt.events(source) == []

    site.publish(document("<h1>Shop</h1><p id=a>In stock: 3</p>"))
    assert (await quilt.refresh(source))["problem"] is None
    assert [event["type"] for event in await quilt.events(source)] == ["component.updated"]
