import asyncio
import json
import threading

import pytest

from tests.crawling.crawls import publish_tree
from tests.support.waiting import eventually


async def start(quilt, url, **plan):
    return (
        "/v1/crawls/"
        + (await quilt.post("/v1/crawls", {"url": url, "mode": "static"} | plan))["id"]
    )


async def until(quilt, path, when):
    async def holds():
        crawl = await quilt.get(path)
        return when(crawl) and crawl

    return await eventually(holds)


async def finished(quilt, url, **plan):
    path = await start(quilt, url, **plan)
    await until(quilt, path, lambda crawl: crawl["state"] == "finished")
    return path


@pytest.fixture
async def guest(invite):
    """A user who is no administrator."""
    return await invite("guest")


async def test_a_crawl_is_watched_listed_read_and_made_a_source(quilt, site):
    path = await start(quilt, f"  {publish_tree(site, 7).removeprefix('http://')} ")

    async with quilt.api.stream("GET", f"{path}/live") as stream:
        events = [json.loads(x[5:]) async for x in stream.aiter_lines() if x.startswith("data:")]
    assert (events[-1]["state"], events[-1]["pages"]) == ("finished", 7)
    assert (await quilt.get("/v1/crawls"))["items"] == [events[-1]]

    first = await quilt.get(f"{path}/pages", limit=4)
    rest = await quilt.get(f"{path}/pages", after=first["next"])
    assert [page["number"] for page in first["items"] + rest["items"]] == [*range(1, 8)]
    assert rest["next"] is None
    assert len((await quilt.get(f"{path}/pages/1"))["links"]) == 4

    found = await quilt.get(f"{path}/extract", selector="title", limit=5)
    more = await quilt.get(f"{path}/extract", selector="title", after=found["next"])
    assert len({match["value"] for match in found["items"] + more["items"]}) == 7
    assert (await quilt.get(f"{path}/report"))["totals"]["pages_visited"] == 7

    source, again = await asyncio.gather(*(quilt.post(f"{path}/pages/2/source") for _ in "ab"))
    assert source == again
    assert (await quilt.source(source["id"]))["url"] == f"{site.origin}/n?1"


async def test_pause_resume_cancel_and_delete(quilt, site):
    gate = threading.Semaphore(3)
    path = await start(quilt, publish_tree(site, 100_000, lambda _: gate.acquire(timeout=60)))
    await until(quilt, path, lambda crawl: crawl["pages"] >= 1)

    assert (await quilt.post(f"{path}/pause"))["state"] == "paused"
    gate.release(100_000)
    # A crawl that began later and has ended shows that the paused one had time to go on.
    site.publish("Other", "/other")
    await finished(quilt, f"{site.origin}/other")
    paused = await quilt.get(path)
    assert paused["pages"] < 14

    await quilt.post(f"{path}/resume")
    await until(quilt, path, lambda crawl: crawl["pages"] > 30)
    await quilt.post(f"{path}/cancel")
    cancelled = await until(quilt, path, lambda crawl: crawl["state"] == "cancelled")
    exported = await quilt.api.get(f"{path}/exports/jsonl")
    assert len(exported.text.splitlines()) == cancelled["pages"]
    assert (await quilt.api.post(f"{path}/resume")).status_code == 409

    await quilt.call("DELETE", path)
    assert (await quilt.api.get(path)).status_code == 404


@pytest.mark.settings(crawl_concurrency=1)
async def test_a_stuck_crawl_does_not_hold_up_a_refresh(quilt, site, other_site):
    gate = threading.Event()
    await start(quilt, publish_tree(site, 10, lambda _: gate.wait(120)))
    await eventually(lambda: site.requests_for("/n?0"))

    await quilt.add_source(other_site.publish("<p>News"))

    assert not site.requests_for("/n?1")
    gate.set()


async def test_no_html_is_served_with_our_origin(quilt, site):
    path = await finished(quilt, site.publish("<title></title><script>alert(1)</script>"))

    for part in ("report.html", *(f"exports/{f}" for f in ("joined", "offline", "warc", "csv"))):
        answer = await quilt.api.get(f"{path}/{part}")
        policy = answer.headers["content-security-policy"]
        assert answer.is_success
        assert "sandbox" in policy
        assert "allow-same-origin" not in policy
        assert b"alert(1)" not in answer.content


@pytest.mark.settings(max_active_crawls=1, max_crawls=2, crawl_max_pages=50)
async def test_crawls_are_private_and_within_quotas(quilt, guest, site):
    theirs = await finished(quilt, site.publish("Hello"))
    described = (await quilt.get("/openapi.json"))["paths"]
    for route in (route for route in described if "{crawl_id}" in route):
        path = theirs + route.partition("}")[2].format(number=1, format="csv")
        for method in described[route]:
            assert (await guest.api.request(method, path)).status_code == 404, (method, route)
    assert (await guest.get("/v1/crawls"))["items"] == []

    async def refusal(**plan):
        answer = await guest.api.post("/v1/crawls", json={"url": site.url} | plan)
        assert answer.is_client_error
        return answer.json()["detail"]

    assert "50 pages" in await refusal(max_pages=51)
    assert "keywords" in await refusal(strategy="best-first")
    assert "klingon" in await refusal(keywords=["a"], language="klingon")
    assert "http" in await refusal(url="ftp://site.test/")
    assert "depht" in await refusal(depht=1)
    await finished(guest, site.url)
    site.publish("", "/busy", status=429, headers={"Retry-After": "3600"})
    waiting = await start(guest, f"{site.origin}/busy")
    assert "2 crawls" in await refusal()
    await guest.call("DELETE", "/v1/crawls/" + (await guest.get("/v1/crawls"))["items"][1]["id"])
    assert "1 unfinished" in await refusal()
    await guest.post(f"{waiting}/cancel")
    await start(guest, site.url)


@pytest.mark.settings(max_crawls=2, max_sources=1)
async def test_a_burst_of_requests_does_not_pass_a_quota(guest, site, slow_counts):
    path = await finished(guest, publish_tree(site, 8))

    sources = [(f"{path}/pages/{number}/source", None) for number in range(1, 9)]
    for burst in ([("/v1/crawls", {"url": site.url})] * 8, sources):
        answers = await asyncio.gather(*(guest.api.post(route, json=body) for route, body in burst))
        assert sorted(answer.status_code for answer in answers) == [201] + [403] * 7, burst[0]
