"""Crawls that render, and the report as a browser shows it."""

import threading

import pytest
from playwright.async_api import expect

from pagequilt.crawls.report import build_report, report_as_html
from tests.crawling.crawls import links_to, path_of, publish_graph
from tests.support.browser import driven_browser, require_browser
from tests.support.site import Answer, document

TWO_FACED = document(
    """<style>.away { display: none }</style><p>Everyone <a href="/plain">plain</a>
    <p class="away">Stuffing <a href="/hidden">hidden</a></p><p id="old"><a href="/removed">old</a>
    <div onclick="location='/scripted'" style="cursor:pointer">Go</div>
    <script>
      old.remove(); document.title = "For people";
      document.body.insertAdjacentHTML("beforeend", '<p>Added <a href="/added">new</a>');
    </script>""",
    "For robots",
)


@pytest.fixture(autouse=True)
def browser():
    return require_browser()


async def test_the_default_mode_compares_the_visitor_with_the_crawler(crawls, site):
    site.publish(TWO_FACED)

    crawl = await crawls.run(site.url, mode=None)

    home = crawl["/"]
    assert {path_of(link["url"]): link["visible"] for link in home["links"]} == {
        **dict.fromkeys(["/plain", "/scripted", "/added"], True),
        **dict.fromkeys(["/hidden", "/removed"], False),
    }
    assert home["hidden_text"].split() == ["Stuffing", "hidden", "old"]
    assert (home["title"], home["static"]["title"]) == ("For people", "For robots")
    assert home["comparison"] == {
        "shared_links": 2,
        "only_rendered_links": 1,
        "only_static_links": 2,
        "similarity": 0.4,
        "differs": ["title"],
    }
    assert (len(crawl.lines), crawl["/scripted"]["via"]) == (6, "script")
    assert len(site.requests_for("/")) == 1

    report = await crawl.report()
    assert report["pages"][0]["only_visitor"]["lines"] == ["Added new"]
    assert (report["totals"]["similarity"], report["totals"]["difference"]) == (0.4, -1)


async def test_routes_redirects_and_files_in_a_rendered_crawl(crawls, site):
    site.publish("User-agent: *\nDisallow: /private", "/robots.txt", content_type="text/plain")
    script = "<script>document.write('At ' + location.hash)</script>"
    site.publish(links_to("#/inbox", "#top", "/refresh", "/sneak", "/data") + script)
    site.publish('<meta http-equiv="refresh" content="0;url=/end">', "/refresh")
    site.publish(r"<script>alert(1); document.title = '\ud800'</script>The end", "/end")
    site.publish("<script>location = '/private'</script>", "/sneak")
    site.publish(b"\0\1", "/data", content_type="application/octet-stream")

    crawl = await crawls.run(site.url, mode="rendered")

    assert crawl.paths == ["/", "/#/inbox", "/refresh", "/data"]
    assert "At #/inbox" in crawl["/#/inbox"]["text"]
    assert (crawl["/refresh"]["text"], crawl["/refresh"]["redirects"][0]["by"]) == (
        "The end",
        "refresh",
    )
    assert (crawl["/data"]["status"], crawl["/"]["has_scripts"]) == (200, True)
    assert not site.requests_for("/private")


@pytest.mark.long
@pytest.mark.settings(render_timeout=20)
async def test_pages_that_never_end_do_not_stop_the_crawl(crawls, site):
    over = threading.Event()
    publish_graph(site, {"/": ["/hangs", "/spins", "/a"], "/a": ["/b"]})
    site.publish(lambda _: over.wait(200) and Answer(), "/hangs")
    site.publish("<script>while (true) {}</script>", "/spins")

    crawl = await crawls.run(site.url, mode="rendered")
    over.set()

    assert crawl["/hangs"]["error"]
    assert (len(crawl.lines), crawl["/b"]["title"]) == (5, "Page /b")


async def test_the_report_works_alone_and_shows_a_page_as_text(crawls, site, tmp_path):
    attack = "&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;"
    publish_graph(site, {"/": [f"/{number}" for number in range(40)]})
    site.publish(document(f"<p hidden>{attack}</p>{links_to('/gone')}", attack), "/7")
    crawl = await crawls.run(site.url)
    file = tmp_path / "report.html"
    file.write_bytes(await report_as_html(await build_report(crawl.archive, crawl.view)))

    async with driven_browser() as chromium:
        page, noise = await chromium.new_page(), []
        await page.goto(file.as_uri())
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: noise.append(happening))
        await page.reload()

        await expect(page.get_by_role("status")).to_have_text("1–25 of 42", timeout=60_000)
        await page.get_by_label("Which pages").select_option("Broken links")
        await page.get_by_role("button", name="/7", exact=True).click()
        shown = await page.get_by_role("dialog").inner_text()

        assert shown.count("</script><img src=x onerror=alert(1)>") == 2
        assert await page.locator("#curves polyline").count() >= 3
        assert noise == []
