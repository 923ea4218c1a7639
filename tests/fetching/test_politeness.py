import asyncio
from email.utils import formatdate
from itertools import pairwise

import pytest

from pagequilt.errors import FetchError
from pagequilt.web.headers import retry_after
from pagequilt_fetcher.pacing import NotYetError, Urgency, gap_for
from pagequilt_fetcher.polite import Secrets
from pagequilt_fetcher.robots import Rules
from tests.support.site import Answer
from tests.support.waiting import eventually


def robots(site, text, **answer):
    site.publish(text, "/robots.txt", content_type="text/plain", **answer)


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests_for("/"))]


@pytest.mark.settings(contact="https://quilt.example/about")
async def test_user_agent_names_the_product_and_the_operator(client, site):
    await client.get_page(site.publish("hello"))
    for request in site.requests:
        assert "pagequilt/" in request.headers["user-agent"]
        assert "https://quilt.example/about" in request.headers["user-agent"]


async def test_robots_txt_is_obeyed_after_a_redirect_and_fetched_once_for_all(new_client, site):
    robots(site, "\ufeffUser-agent: pagequilt\nDisallow: /private")
    site.publish("no", "/private")
    for client in (new_client(), new_client()):
        with pytest.raises(FetchError, match=r"robots\.txt does not allow"):
            await client.get_page(site.redirect("/", "/private"))
    assert site.requests_for("/private") == []
    assert len(site.requests_for("/robots.txt")) == 1


@pytest.mark.parametrize("agent", ["page", "quilt", "pagequilt-images", "*bot", "p", ""])
def test_a_group_for_another_name_is_not_meant_for_us(agent):
    rules = Rules(f"User-agent: *\nDisallow: /a\n\nUser-agent: {agent}\nDisallow: /b")
    assert (rules.allows("http://site/a"), rules.allows("http://site/b")) == (False, True)


@pytest.mark.parametrize("agent", ["PageQuilt", "pagequilt/9.0", "pagequilt*", "a, pagequilt # b"])
def test_a_group_for_our_name_is_however_it_is_written(agent):
    rules = Rules(f"User-agent: *\rDisallow: /a\r\ruser-agent : {agent}\rDisallow: /b")
    assert (rules.allows("http://site/a"), rules.allows("http://site/b")) == (True, False)


async def test_pages_wait_while_robots_txt_is_unavailable(client, site):
    robots(site, "", status=503)
    with pytest.raises(FetchError, match=r"HTTP 503 for robots\.txt"):
        await client.get_page(site.publish("hello"))
    assert site.requests_for("/") == []

    robots(site, "", status=404)
    assert (await client.get_page(site.url)).body == b"hello"


async def test_crawl_delay_holds_across_replicas(new_client, site):
    robots(site, "User-agent: *\nCrawl-delay: 0.2")
    site.publish("hello")
    fetches = [new_client().get_page(site.url, urgency=Urgency.UNDER_WAY) for _ in range(4)]
    await asyncio.gather(*fetches)
    assert len(gaps(site)) == 3
    assert min(gaps(site)) >= 0.2


@pytest.mark.settings(host_delay=60)
async def test_waiting_refreshes_each_get_a_turn_of_their_own(client, site, other_site):
    await client.get_page(site.publish("hello"))
    turns = []
    for _ in range(3):
        with pytest.raises(NotYetError) as waiting:
            await client.get_page(site.url)
        turns.append(waiting.value.until)
    assert all(later - earlier >= 60 for earlier, later in pairwise([site.requests[-1].at, *turns]))
    assert (await client.get_page(other_site.publish("free"))).body == b"free"


@pytest.mark.settings(host_delay=1)
async def test_crawl_lets_a_waiting_refresh_go_first(client, site):
    site.publish("page", "/crawled")
    await client.get_page(site.publish("hello"))

    async def crawl():
        try:
            return await client.get_page(f"{site.origin}/crawled", urgency=Urgency.BACKGROUND)
        except NotYetError:
            return None

    await asyncio.gather(eventually(crawl), client.get_page(site.url))
    assert [request.path for request in site.requests[-2:]] == ["/", "/crawled"]


def test_slow_site_gets_more_rest_unless_it_is_your_own():
    assert gap_for(1.0, latency=0.1) == 1.0
    assert gap_for(1.0, latency=4.0) == 8.0
    assert gap_for(0.0, latency=4.0) == 0.0


@pytest.mark.parametrize("status", [429, 503])
async def test_retry_after_pauses_that_site_for_all_replicas(new_client, site, other_site, status):
    await new_client().get_page(site.publish("", status=status, headers={"Retry-After": 600}))
    with pytest.raises(NotYetError) as waiting:
        await new_client().get_page(site.url)
    assert waiting.value.until >= site.requests[-1].at + 600
    assert len(site.requests_for("/")) == 1
    assert (await new_client().get_page(other_site.publish("free"))).status == 200


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("120", 120), (formatdate(1090, usegmt=True), 90), ("9" * 400, 86400), ("soon", None)],
)
def test_retry_after_is_seconds_or_a_date(value, seconds):
    assert retry_after({"retry-after": value}, now=1000) == seconds


@pytest.mark.settings(blocklist="*.Banned.localhost")
async def test_blocklisted_site_is_not_contacted_even_by_redirect(client, site):
    with pytest.raises(FetchError, match="PAGEQUILT_BLOCKLIST"):
        await client.get_page(site.redirect("/", f"http://www.banned.localhost:{site.port}/x"))
    assert all("banned" not in request.headers["host"] for request in site.requests)


async def test_secrets_are_not_sent_on_to_another_site(client, site, other_site):
    site.redirect("/", "/next")
    site.redirect("/next", other_site.publish("elsewhere"))
    await client.get_page(site.url, secrets=Secrets(site.url, "id=7", {"X-Key": "k"}))
    sent = site.requests_for("/next")[0].headers
    assert (sent["cookie"], sent["x-key"]) == ("id=7", "k")
    assert other_site.requests_for("/")
    assert not any({"cookie", "x-key"} & set(each.headers) for each in other_site.requests)


async def test_cookie_set_by_a_redirect_lasts_for_that_fetch_alone(client, site):
    check = Answer(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    site.publish(lambda request: Answer("in") if "cookie" in request.headers else check)
    for _ in range(2):
        assert (await client.get_page(site.url)).body == b"in"
    assert ["cookie" in each.headers for each in site.requests_for("/")] == [False, True] * 2


async def test_redirect_loop_ends(client, site):
    with pytest.raises(FetchError, match="redirects more than"):
        await client.get_page(site.redirect("/", "/"))
