import asyncio
import logging

import pytest

from pagequilt.records.tracks import Track
from tests.api.town import page_with, refusal, town
from tests.support.quilt import free_port
from tests.support.waiting import eventually


async def test_bad_input_names_its_cause(composer):
    cases = [
        ({"url": "http://"}, "not a valid URL"),
        ({"url": "ftp://files.test/"}, "Only http and https"),
        ({"url": "  "}, "empty"),
        ({}, "url: This is required"),
        ({"url": "a.test", "render": "sometimes"}, "render: Choose 'auto'"),
        ({"url": "a.test", "intervall": 5}, "intervall: There is no such field"),
        ({"url": "a.test", "min_interval": 60, "max_interval": 30}, "than `max_interval`"),
        ({"url": "a.test", "headers": {"Host": "b.test"}}, "sets the header Host itself"),
        ({"url": "a.test", "headers": {"X-Key": "hush\r\nX-Other: 1"}}, "one line of plain ASCII"),
        ({"url": "a.test", "headers": {"Bearer hush": ""}}, "not a valid header name"),
        ({"url": "a.test", "cookies": "hush"}, "Cookie 1 is not name=value"),
        ({"url": "a.test", "cookies": ["hush"]}, "cookies"),
    ]
    for body, cause in cases:
        response = await composer.api.post("/v1/sources", json=body)
        assert cause in refusal(response, 422)
        assert "hush" not in response.text
    assert (await composer.get("/v1/sources"))["items"] == []


async def test_a_body_that_is_not_usable_json_is_refused_clearly(composer):
    async def send(content, kind="application/json"):
        return await composer.api.post(
            "/v1/sources", content=content, headers={"Content-Type": kind}
        )

    async def endless():
        for _ in range(40):
            yield b" " * 65_536

    assert "not valid JSON" in refusal(await send(b'{"url": '), 422)
    assert "Content-Type" in refusal(await send(b'{"url": "a.test"}', "text/plain"), 422)
    assert "title" in refusal(await send(rb'{"url": "a.test", "title": "\ud800"}'), 422)
    assert "url" in refusal(await send(rb'{"url": "a.test/\ud800"}'), 422)
    assert "min_interval" in refusal(await send(b'{"url": "a.test", "min_interval": NaN}'), 422)
    refusal(await send(b"[" * 100_000), 400)
    assert "larger than 1 MB" in refusal(await send(endless()), 413)
    refusal(await composer.api.get("/v1/nothing"), 404)
    refusal(await composer.api.put("/v1/sources"), 405)


async def test_lists_come_in_parts(composer):
    made = [(await composer.post("/v1/sources", {"url": f"a.test/{n}"}))["id"] for n in range(5)]
    listed, part = [], {"next": ""}
    while part["next"] is not None:
        part = await composer.get("/v1/sources", limit=2, after=part["next"])
        listed.append([source["id"] for source in part["items"]])
    assert listed == [made[:2], made[2:4], made[4:]]
    same_url = await composer.get("/v1/sources", url=" A.test/3#top")
    assert [source["id"] for source in same_url["items"]] == [made[3]]


async def test_a_source_says_how_it_is_doing(quilt, site):
    site.publish("User-agent: *\nDisallow: /private", "/robots.txt", content_type="text/plain")
    wall = "<title>Just a moment...</title><p>Checking your browser before accessing the site."
    cases = [
        (f" {site.publish(town()).removeprefix('http://')} ", "ok", None),
        (site.publish(b"%PDF-1.7", "/a.pdf", content_type="application/pdf"), "failing", "PDF"),
        (f"{site.url}nothing", "failing", "404"),
        (f"http://127.0.0.1:{free_port()}/", "failing", ""),
        (site.publish(town(), "/private"), "blocked", "robots.txt"),
        (site.publish(wall, "/wall"), "blocked", ""),
    ]
    for url, state, cause in cases:
        source = await quilt.source(await quilt.add_source(url))
        assert source["state"] == state, source
        assert source["problem"] is None if cause is None else cause in source["problem"]["message"]


async def test_secrets_reach_their_site_and_nothing_else(quilt, site, other_site, caplog):
    caplog.set_level(logging.DEBUG)
    secrets = {"cookies": "Cookie: sid=hush1;\n theme=dark", "headers": {"X-Key": "hush2"}}
    source = await quilt.add_source(site.publish(town()), **secrets)
    sent = site.requests_for()[0].headers
    assert (sent["cookie"], sent["x-key"]) == ("sid=hush1; theme=dark", "hush2")
    for path in (f"/v1/sources/{source}", "/v1/sources", "/v1/export"):
        assert "hush" not in (await quilt.api.get(path)).text

    path = f"/v1/sources/{source}"
    same_site = await quilt.call("PATCH", path, {"url": site.publish(town(), "/two")})
    assert (same_site["cookie_names"], same_site["header_names"]) == (["sid", "theme"], ["X-Key"])
    moved = await quilt.call("PATCH", path, {"url": other_site.publish(town())})
    assert (moved["cookie_names"], moved["header_names"]) == ([], [])
    await eventually(other_site.requests_for)
    assert "hush" not in str(other_site.requests) + caplog.text


async def test_editing_keeps_components_and_the_count_of_checks(quilt, site):
    source, (weather,), _ = await page_with(quilt, site, "#weather")
    path = f"/v1/sources/{source}"
    renamed = await quilt.call("PATCH", path, {"title": "Home"})
    assert (renamed["title"], renamed["checks"]) == ("Home", 1)

    await quilt.call("PATCH", path, {"url": site.publish(town("Hail"), "/moved")})
    await quilt.checked(source, 3)  # one just before the edit, and one after it
    assert "Hail" in await quilt.text_of(weather)
    assert len(site.requests_for("/")) == 2

    assert (await quilt.call("PATCH", path, {"paused": True}))["state"] == "paused"
    assert "paused" in refusal(await quilt.api.post(f"{path}/refresh"), 409)
    site.publish(town("Fog"), "/moved")
    await quilt.call("PATCH", path, {"paused": False})
    await quilt.checked(source, 4)
    assert "Fog" in await quilt.text_of(weather)


async def test_deleting_a_source_takes_its_components_and_tiles(quilt, site):
    source, (weather,), page = await page_with(quilt, site, "#weather")
    await quilt.call("DELETE", f"/v1/sources/{source}")

    refusal(await quilt.api.get(f"/v1/components/{weather}"), 404)
    assert (await quilt.get("/v1/pages"))["items"][0]["components"] == []
    assert "Forecast" not in (await quilt.api.get(f"/p/{page}")).text

    async def is_forgotten():
        return await quilt.runtime.store.get(Track, source) is None

    await eventually(is_forgotten)


@pytest.mark.settings(max_sources=3, max_components=1, max_personal_pages=1)
async def test_quotas_hold_under_a_burst_and_can_be_raised(quilt, site, invite, slow_counts):
    ada = await invite("ada")
    site.publish(town())
    draft = {"url": site.url, "render": "never"}
    answers = await asyncio.gather(*(ada.api.post("/v1/sources", json=draft) for _ in range(8)))
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [403] * 5

    source = (await ada.get("/v1/sources"))["items"][0]["id"]
    await ada.pin(source, "#news")
    second = await ada.api.post(f"/v1/sources/{source}/components", json={"selector": "#tides"})
    assert "at most 1 components" in refusal(second, 403)
    await ada.post("/v1/pages", {"title": "One"})
    refusal(await ada.api.post("/v1/pages", json={"title": "Two"}), 403)

    await quilt.call("PATCH", f"/v1/users/{ada.id}", {"quotas": {"sources": 4}})
    await ada.post("/v1/sources", draft)
    assert (await ada.get("/v1/me"))["usage"]["sources"] == {"used": 4, "limit": 4}
