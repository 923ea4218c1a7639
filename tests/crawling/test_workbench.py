"""Exports, offline reading, extraction and the report's data."""

import csv
import io
import json
import zipfile

import pytest
from selectolax.lexbor import LexborHTMLParser
from warcio.archiveiterator import ArchiveIterator

from pagequilt.crawls.extraction import Search, check_search, matches_by_page
from pagequilt.errors import InputError
from tests.crawling.crawls import links_to, path_of, publish_graph
from tests.support.site import document

DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg"/>'
HOSTILE = """<script>alert(1)</script><img src="x" onerror="alert(2)"><iframe src="/a"></iframe>
<a href="javascript:alert(3)">run</a><form action="/steal"><input name="p"></form>"""


@pytest.fixture
def shop(site):
    home = f'<nav>Menu</nav><main><h1>Shop</h1><a href="/a#price">Tea</a>{HOSTILE}</main>'
    site.publish(document(home + links_to("/old", "/gone"), '=HYPERLINK("x"),\n1'))
    item = '<h1>Tea</h1><b id=price>€4.50</b> or €12<img src=/t.svg alt=Pot><a href="/">up</a>'
    site.publish(document(item, "Τσάι"), "/a", headers={"Set-Cookie": "secret=1"})
    site.publish(DRAWING, "/t.svg", content_type="image/svg+xml")
    site.redirect("/old", "/a")
    return site


async def test_csv_cells_stay_text(crawls, shop):
    exported = await (await crawls.run(shop.url)).export("csv")

    rows = list(csv.DictReader(io.StringIO(exported.decode("utf-8-sig"), newline="")))

    assert [row["title"] for row in rows[:2]] == ['\'=HYPERLINK("x"), 1', "Τσάι"]
    assert (rows[1]["status"], rows[1]["text"]) == ("200", "Tea\n€4.50 or €12up")


async def test_a_standard_reader_opens_the_warc_and_its_digests_hold(crawls, shop):
    exported = await (await crawls.run(shop.url, hidden_links=False)).export("warc")

    responses = {}
    for record in ArchiveIterator(io.BytesIO(exported), check_digests="raise"):
        body = record.content_stream().read()
        if record.rec_type == "response":
            path = path_of(record.rec_headers["WARC-Target-URI"])
            responses[path] = (record.http_headers.get_statuscode(), body)
            assert record.http_headers["set-cookie"] is None

    assert responses["/gone"] == ("404", b"Not found")
    assert responses["/a"][1] == shop.answer(shop.requests_for("/a")[0]).body.encode()


def assert_inert(html):
    page = LexborHTMLParser(html)
    assert not page.css("script, iframe, form[action], [onerror], [href^=javascript], [src^=http]")
    return page


async def test_offline_pages_link_to_each_other_and_keep_their_images(crawls, shop):
    crawl = await crawls.run(shop.url, images=True)

    bundle = zipfile.ZipFile(io.BytesIO(await crawl.export("offline")))

    listed = [a.attrs["href"] for a in assert_inert(bundle.read("index.html")).css("ol a")]
    home, tea = (assert_inert(bundle.read(name)) for name in listed)
    assert home.css_first("main a").attrs["href"] == f"{listed[1]}#price"
    assert "target" not in home.css_first("main a").attrs
    assert bundle.read(tea.css_first("img").attrs["src"]) == DRAWING
    assert crawl.view.pages == len(crawl.lines) == 4


async def test_the_joined_document_has_each_page_once_without_its_menus(crawls, shop):
    joined = assert_inert(await (await crawls.run(shop.url, images=True)).export("joined"))

    assert [h1.text() for h1 in joined.css("article h1")] == ["Shop", "Tea"]
    assert "Menu" not in joined.text()
    assert "target" not in joined.css_first("main a").attrs
    assert "Tea" in joined.css_first(joined.css_first("main a").attrs["href"]).text()
    assert joined.css_first("img[alt=Pot]").attrs["src"].startswith("data:image/svg+xml")


async def extract(crawl, **search):
    await check_search(crawl.archive.runtime, Search(**search))
    pages = matches_by_page(crawl.archive, Search(**search))
    return [match async for _, matches in pages for match in matches]


async def test_extraction(crawls, shop):
    crawl = await crawls.run(shop.url, exclude=["/old"])

    prices = await extract(crawl, pattern=r"€(\d+)(\.\d+)?")
    assert [match["groups"] for match in prices] == [["4", ".50"], ["12", None]]
    assert [match["value"] for match in await extract(crawl, selector="h1, h1")] == ["Shop", "Tea"]
    [source] = await extract(crawl, selector="img[alt]", attribute="src")
    assert (source["url"], source["value"]) == (f"{shop.origin}/a", f"{shop.origin}/t.svg")
    assert [match["alt"] for match in await extract(crawl, images=True)] == [None, "Pot"]


@pytest.mark.parametrize(
    ("search", "complaint"),
    [
        ({"pattern": "("}, "regular expression"),
        ({"pattern": r"(a|aa)+\1$"}, "Make it simpler"),
        ({"selector": "a[["}, "CSS selector"),
        ({"pattern": "a", "images": True}, "exactly one"),
    ],
)
async def test_a_bad_search_is_refused_with_its_cause(crawls, site, search, complaint):
    crawl = await crawls.run(site.publish("a" * 80 + "!"))

    with pytest.raises(InputError, match=complaint):
        await extract(crawl, **search)


async def test_the_report_finds_what_is_amiss(crawls, site):
    head = '<meta name="description" content="Same">'
    publish_graph(site, {"/": ["/a", "/b", "/hop1"]})
    site.publish(document(f"<h1>A</h1><img src=i.png>{links_to('/gone', '/b')}", "T", head), "/a")
    site.publish(document("<h1>A</h1><h1>B</h1><p hidden>cheap pills", "T", head), "/b")
    site.redirect("/hop1", "/hop2")
    site.redirect("/hop2", "/b")

    report = await (await crawls.run(site.url)).report()

    assert {f["code"]: [path_of(c["url"]) for c in f["cases"]] for f in report["findings"]} == {
        "broken-link": ["/a"],
        "failed": ["/gone"],
        "redirect-chain": ["/hop1"],
        "repeated-title": ["/a", "/b"],
        "missing-description": ["/"],
        "repeated-description": ["/a", "/b"],
        "missing-heading": ["/"],
        "repeated-heading": ["/a", "/b"],
        "several-headings": ["/b"],
        "image-without-alt": ["/a"],
    }
    home, _, b, *_ = report["pages"]
    assert (home["links_to"], b["linked_from"], b["parent"]) == ([2, 3, 4], 2, 1)
    assert b["only_crawler"]["lines"] == ["cheap pills"]
    assert report["curves"]["pages_visited"] == [1, 2, 3, 4, 5]
    assert report["curves"]["static_links"] == [3, 5, 5, 5, 5]
    assert report["curves"]["pages_with_description"] == [0, 1, 2, 3, 3]


async def test_no_character_of_a_page_ends_a_json_line(crawls, site):
    site.publish("<p data-x>a</p><x\u2028y>b</x\u2028y>")

    exported = (await (await crawls.run(site.url)).export("jsonl")).decode()

    [line] = exported.splitlines()
    assert "x\u2028y" in json.loads(line)["tags"]
