"""What is recorded of a page."""

import pytest

from tests.crawling.crawls import links_to, publish_graph
from tests.support.site import document

HEAD = """<meta name="description" content="All  about it"><meta name="keywords" content="a, b">
<meta name="robots" content="index"><link rel="canonical" href="/story"><base href="/news/">
<script src="/s.js"></script>"""


async def test_a_page_has_all_its_recorded_fields(crawls, site):
    site.publish('<a href="/old">Read on</a>')
    site.redirect("/old", "/story", 301)
    body = '<h1>Καλημέρα</h1><p>two words <a href="x.pdf">more</a><img src="a.png"><embed>'
    page = document(body, "Νέα", HEAD).encode("windows-1253")
    site.publish(page, "/story", content_type="text/html; charset=windows-1253")

    line = (await crawls.run(site.url))["/old"]

    expected = {
        "final_url": f"{site.origin}/story",
        "status": 200,
        "redirects": [{"url": f"{site.origin}/old", "status": 301, "by": "http"}],
        "authority": f"127.0.0.1:{site.port}",
        "base": f"{site.origin}/news/",
        "depth": 1,
        "parent": site.url,
        "link_text": "Read on",
        "title": "Νέα",
        "h1": ["Καλημέρα"],
        "text": "Καλημέρα\ntwo words more",
        "word_count": 4,
        "description": "All about it",
        "keywords": "a, b",
        "robots": "index",
        "canonical": f"{site.origin}/story",
        "has_scripts": True,
        "has_plugins": True,
        "images": [{"url": f"{site.origin}/news/a.png", "alt": None}],
        "rendered": False,
    }
    assert {name: line[name] for name in expected} == expected
    assert line["tags"]["meta"] == 3
    assert [link["url"] for link in line["links"]] == [f"{site.origin}/news/x.pdf"]


async def test_duplicates_name_the_first_page_and_a_redirect_is_none(crawls, site):
    site.publish(links_to("/moved", "/a", "/copy"))
    site.redirect("/moved", "/a")
    site.publish("<p>Same words", "/a")
    site.publish("<div class=print>Same   words</div>", "/copy")

    crawl = await crawls.run(site.url)

    assert [line["duplicate_of"] for line in crawl.lines] == [None, None, None, f"{site.origin}/a"]


@pytest.mark.settings(parse_seconds=1, max_page_bytes=1_000_000)
async def test_a_bad_page_costs_only_itself(crawls, site):
    publish_graph(site, {"/": ["/deep", "/good", "/huge", "/loop", "/data", "/gone", "/empty"]})
    site.publish("<div>" * 190_000, "/deep")
    site.publish("x" * 1_100_000, "/huge")
    site.redirect("/loop", "/loop")
    site.publish("{}", "/data", content_type="application/json")
    site.publish(links_to("/from-an-error"), "/gone", status=410)
    site.publish("", "/empty")

    crawl = await crawls.run(site.url)

    assert crawl["/good"]["title"] == "Page /good"
    assert "seconds" in crawl["/deep"]["error"]
    assert "larger" in crawl["/huge"]["error"]
    assert "redirects" in crawl["/loop"]["error"]
    assert (crawl["/data"]["status"], crawl["/data"]["text"]) == (200, "")
    assert (len(crawl.lines), crawl.view.failed) == (8, 4)


@pytest.mark.settings(allow_networks="127.0.0.1/32")
async def test_a_crawl_passes_the_address_guard(crawls, site, other_site):
    site.publish(links_to(other_site.url, "/out"))
    site.redirect("/out", other_site.url)

    crawl = await crawls.run(site.url, scope="any")

    assert (crawl.view.pages, crawl.view.failed, other_site.requests) == (3, 2, [])


@pytest.mark.settings(browser="/nowhere/chromium")
async def test_without_a_browser_the_default_mode_says_so_and_the_others_fail(crawls, site):
    publish_graph(site, {"/": ["/a"]})

    crawl = await crawls.run(site.url, mode=None)
    assert (crawl.paths, crawl.view.mode, crawl.view.failed) == (["/", "/a"], "static", 0)
    assert "without a browser" in crawl.view.notice

    for mode in ("rendered", "both"):
        view = (await crawls.run(site.url, mode=mode)).view
        assert view.state == "failed"
        assert "Install" in view.notice
