"""Which pages a crawl visits, and in what order."""

import gzip
import secrets
import threading

import pytest

from pagequilt.blobs.crawls import batch_key
from pagequilt_crawler import steps
from tests.crawling.crawls import links_to, publish_graph, publish_tree, word_for
from tests.support.site import Answer, document
from tests.support.waiting import eventually

TREE = {"/": ["/a", "/b"], "/a": ["/a1", "/a2", "/"], "/b": ["/b1"], "/a1": ["/a11"]}
MONTHS = "Jan Feb Mär Apr Mai Jun Jul Aug Sep Okt Nov Dez".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("strategy", "order"),
    [("breadth-first", "/ /a /b /a1 /a2 /b1 /a11"), ("depth-first", "/ /a /a1 /a11 /a2 /b /b1")],
)
async def test_each_page_is_fetched_once_in_order(crawls, site, strategy, order):
    publish_graph(site, TREE)

    crawl = await crawls.run(site.url, strategy=strategy)

    assert crawl.paths == order.split()
    assert all(len(site.requests_for(path)) == 1 for path in crawl.paths)
    assert (crawl.view.state, crawl.view.pages, crawl.view.waiting) == ("finished", 7, 0)


async def test_best_first_follows_the_keywords(crawls, site):
    site.publish('<a href="/1">The cars</a> <a href="/2">Of boats</a> <a href="/3">A horse</a>')
    site.publish('Horses <a href="/4">Shoes</a> <a href="/2">Running horses on boats</a>', "/3")
    for number in (1, 2, 4):
        site.publish(word_for(number), f"/{number}")

    crawl = await crawls.run(site.url, keywords=["the horses of"])

    assert crawl.paths == ["/", "/3", "/2", "/4", "/1"]
    assert crawl["/3"]["score"] > crawl["/1"]["score"] == 0


async def test_depth_is_that_of_the_shortest_path_though_it_answers_last(crawls, site, monkeypatch):
    monkeypatch.setattr(steps, "OVERTAKING_SECONDS", 0)
    publish_graph(site, {"/": ["/slow", "/1", "/2"], "/2": ["/quick"], "/quick": ["/goal"]})
    release = threading.Event()
    site.publish(lambda _: release.wait(60) and Answer(links_to("/goal")), "/slow")

    crawl_id = await crawls.start(site.url)
    await eventually(lambda: site.requests_for("/1") and site.requests_for("/2"))
    await crawls.progress(crawl_id, lambda progress: progress.pages >= 2)
    release.set()

    goal = (await crawls.result(crawl_id))["/goal"]
    assert (goal["depth"], goal["parent"]) == (2, f"{site.origin}/slow")


async def test_a_page_limit_takes_the_same_pages_whichever_answers_first(crawls, site, monkeypatch):
    monkeypatch.setattr(steps, "OVERTAKING_SECONDS", 600)
    publish_graph(site, {"/": ["/slow", "/1", "/2"], "/2": ["/late"]})
    release = threading.Event()
    site.publish(lambda _: release.wait(60) and Answer(links_to("/early")), "/slow")

    crawl_id = await crawls.start(site.url, max_pages=5)
    await eventually(lambda: crawls.runtime.store.get_blob(batch_key(crawl_id, 3)))
    release.set()

    assert (await crawls.result(crawl_id)).paths[-1] == "/early"


async def test_limits_are_exact_and_named(crawls, site):
    url = publish_tree(site, 500)

    by_pages = await crawls.run(url, max_pages=57)
    assert len(by_pages.lines) == len([r for r in site.requests if r.path[:2] == "/n"]) == 57
    assert "limit (57)" in by_pages.view.notice

    by_depth = await crawls.run(url, max_depth=2)
    assert len(by_depth.lines) == 1 + 3 + 9
    assert "depth 2" in by_depth.view.notice


@pytest.mark.settings(crawl_max_bytes=2000)
async def test_a_crawl_ends_when_it_has_stored_its_share(crawls, site):
    crawl = await crawls.run(publish_tree(site, 500))

    assert len(crawl.lines) < 100
    assert "PAGEQUILT_CRAWL_MAX_BYTES" in crawl.view.notice


async def test_scope_patterns_and_file_types(crawls, site, other_site):
    publish_graph(site, {"/docs/": ["/docs/a", "/docs/old/b", "/docs/c.pdf", "/shop"]})
    site.publish(links_to(other_site.url, "?utm_source=x#top"), "/docs/a")

    crawl = await crawls.run(f"{site.origin}/docs/", include=["/docs/"], exclude=["*/old/"])

    assert crawl.paths == ["/docs/", "/docs/a"]
    assert {*crawl.view.skipped} == {"excluded", "not-included", "file-type"}
    assert not other_site.requests


async def test_the_first_page_may_redirect_to_another_site_and_later_ones_may_not(
    crawls, site, other_site
):
    site.redirect("/", other_site.url)
    publish_graph(other_site, {"/": ["/a"], "/a": ["/"]})

    assert (await crawls.run(site.url)).paths == ["/", "/a"]

    site.publish(links_to("/"), "/start")
    asked = len(other_site.requests)
    crawl = await crawls.run(f"{site.origin}/start")
    assert (crawl.paths, [*crawl.view.skipped]) == (["/start"], ["redirected-outside"])
    assert len(other_site.requests) == asked


async def test_sitemaps_add_the_pages_that_links_do_not_reach(crawls, site):
    publish_graph(site, {"/": ["/linked"], "/lone": ["/beyond"]})
    site.publish(f"Sitemap: {site.origin}/maps", "/robots.txt", content_type="text/plain")
    site.publish("<sitemapindex><loc>/1.xml.gz</loc><loc>/maps</loc></sitemapindex>", "/maps")
    listed = b"<urlset><loc>/linked</loc><loc>/lone</loc><loc>https://else.test/</loc></urlset>"
    site.publish(gzip.compress(listed), "/1.xml.gz", content_type="application/gzip")

    crawl = await crawls.run(site.url)

    assert [line["via"] for line in crawl.lines] == ["start", "link", "sitemap", "link"]
    assert (await crawls.run(site.url, sitemaps=False)).paths == ["/", "/linked"]


async def test_frames_and_refreshes_are_followed_without_a_browser(crawls, site):
    site.publish('<meta http-equiv=Refresh content="0; URL=\'/next\'"><iframe src="/in"></iframe>')

    crawl = await crawls.run(site.url)

    assert {line["via"] for line in crawl.lines} == {"start", "frame", "refresh"}


async def test_hidden_links_are_followed_unless_told_not_to(crawls, site):
    site.publish(f"<nav hidden>{links_to('/menu')}</nav>")

    assert (await crawls.run(site.url)).paths == ["/", "/menu"]
    assert (await crawls.run(site.url, hidden_links=False)).paths == ["/"]


def calendar(request):
    year, month = map(int, request.path.partition("=")[2].split("-"))
    around = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
    links = links_to(*(f"/trap?m={y}-{m + 1:02}" for y, m in around))
    return Answer(document(links, title=f"{MONTHS[month - 1]} {year}"))


def with_session(name):
    def page(request):
        session = secrets.token_hex(16)
        links = links_to(*(f"/trap?page={n}&{name}={session}" for n in "abc"))
        return Answer(document(links, title=request.path.partition("&")[0]))

    return page


def with_counter(request):
    visit = int(request.path.partition("=")[2])
    return Answer(links_to(f"/trap?v={2 * visit}", f"/trap?v={2 * visit + 1}"))


@pytest.mark.parametrize(
    ("page", "entrance", "trap", "most"),
    [
        (calendar, "/trap?m=2027-01", "calendar", 60),
        (with_session("sid"), "/trap?page=a", "session-id", 5),
        (with_session("k"), "/trap?page=a", "session-id", 20),
        (with_counter, "/trap?v=1", "parameters", 20),
    ],
)
async def test_a_crawl_ends_in_a_trap_and_says_which(crawls, site, page, entrance, trap, most):
    publish_graph(site, {"/": [entrance, "/real"]})
    site.publish(page, entrance)
    site.publish(page, "/trap")

    crawl = await crawls.run(site.url)

    assert [*crawl.view.traps] == [trap]
    assert "/real" in crawl.paths
    assert 3 < len(crawl.paths) <= most


async def test_a_path_that_repeats_itself_ends(crawls, site):
    for depth in range(10):
        site.publish(f"{word_for(depth)} {links_to('a/')}", "/" + "a/" * depth)

    crawl = await crawls.run(site.url)

    assert (crawl.paths[-1], [*crawl.view.traps]) == ("/a/a/a/", ["repeating-path"])


async def test_a_long_archive_with_real_content_is_no_trap(crawls, site):
    days = [f"/news/2026-{month:02}-{day:02}" for month in (1, 2) for day in range(1, 21)]
    for number, path in enumerate(days):
        site.publish(f"{word_for(number)} {links_to(*days[number + 1 : number + 2])}", path)

    crawl = await crawls.run(site.origin + days[0])

    assert (crawl.paths, crawl.view.traps) == (days, {})


async def test_two_products_that_look_alike_do_not_make_their_id_a_session(crawls, site):
    first, second, *later = (f"/item?id={secrets.token_hex(16)}" for _ in range(4))
    publish_graph(site, {"/": [first, second, "/more"], "/more": later})
    for path in (first, second):
        site.publish(f"Sold out {links_to('/', first, second)}", path)

    assert {*later} < {*(await crawls.run(site.url)).paths}
