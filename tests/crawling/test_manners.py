"""robots.txt, meta robots and a site's pace."""

from itertools import pairwise

import pytest

from tests.crawling.crawls import links_to, publish_graph, publish_tree
from tests.support.site import Answer, document


def publish_robots(site, rules):
    site.publish(f"User-agent: *\n{rules}", "/robots.txt", content_type="text/plain")


async def test_what_robots_txt_forbids_is_neither_fetched_nor_counted(crawls, site):
    publish_graph(site, {"/": ["/private", "/a", "/b"]})
    publish_robots(site, "Disallow: /private")

    crawl = await crawls.run(site.url, max_pages=3)

    assert crawl.paths == ["/", "/a", "/b"]
    assert not site.requests_for("/private")
    assert crawl.view.skipped["robots"].examples == (f"{site.origin}/private",)


async def test_a_forbidden_first_page_fails_the_crawl_with_the_reason(crawls, site):
    publish_robots(site, "Disallow: /")

    crawl = await crawls.run(site.url)

    assert (crawl.view.state, crawl.lines) == ("failed", [])
    assert "robots.txt" in crawl.view.notice


async def test_a_crawl_waits_while_robots_txt_answers_503(crawls, site):
    publish_graph(site, {"/": ["/a"]})
    site.publish("", "/robots.txt", status=503)

    crawl_id = await crawls.start(site.url)
    await crawls.progress(crawl_id, lambda progress: "503" in progress.notice)
    assert not site.requests_for("/")
    publish_robots(site, "")

    assert (await crawls.result(crawl_id)).paths == ["/", "/a"]


async def test_crawl_delay_spaces_the_requests(crawls, site):
    publish_robots(site, "Crawl-delay: 0.2")

    await crawls.run(publish_tree(site, 5), sitemaps=False)

    times = [request.at for request in site.requests if request.path.startswith("/n")]
    assert len(times) == 5
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.2


async def test_retry_after_pauses_that_site_alone(crawls, site, other_site):
    publish_graph(site, {"/": ["/busy"]})
    site.publish("", "/busy", status=429, headers={"Retry-After": "3600"})

    crawl_id = await crawls.start(site.url)
    await crawls.progress(crawl_id, lambda progress: "may not be asked" in progress.notice)

    assert len((await crawls.run(publish_tree(other_site, 5))).lines) == 5
    assert len(site.requests_for("/busy")) == 1


async def test_a_page_that_was_busy_is_recorded_once_with_its_later_answer(crawls, site):
    publish_graph(site, {"/": ["/busy"]})
    answers = iter([Answer(status=429, headers={"Retry-After": "1"}), Answer("Here")])
    site.publish(lambda _: next(answers), "/busy")

    crawl = await crawls.run(site.url)

    assert (crawl.paths, crawl["/busy"]["text"]) == (["/", "/busy"], "Here")
    first, second = site.requests_for("/busy")
    assert second.at - first.at >= 1


@pytest.mark.parametrize(
    ("head", "header", "followed", "kept"),
    [
        ('<meta name="ROBOTS" content="NoFollow">', None, False, True),
        ('<meta name="robots" content="noindex,follow">', None, True, False),
        ('<meta name="pagequilt" content="none">', None, False, False),
        ('<meta name="robots" content="max-image-preview: none">', None, True, True),
        ('<meta name="otherbot" content="none">', "otherbot: noindex, nofollow", True, True),
        ("", "noarchive, nofollow", False, False),
        ("", "noindex, max-snippet: 20", True, False),
    ],
)
async def test_meta_robots(crawls, site, head, header, followed, kept):
    site.publish(document(f"Secret {links_to('/a')}", head=head), headers={"X-Robots-Tag": header})

    crawl = await crawls.run(site.url)

    assert ("/a" in crawl.paths) is followed
    assert ("Secret" in crawl["/"]["text"]) is kept
    assert (b"Secret" in await crawl.export("joined")) is kept


async def test_an_owner_may_overrule_meta_robots_and_nofollow(crawls, site):
    site.publish('<a href="/a" rel="ugc nofollow">a</a>')
    site.publish('<meta name="robots" content="none">Secret', "/a")

    assert (await crawls.run(site.url)).paths == ["/"]
    assert (await crawls.run(site.url, meta_robots=False))["/a"]["text"] == "Secret"
