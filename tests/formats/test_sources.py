"""Other formats through the whole product."""

import json
import subprocess

import pytest

from tests.formats.documents import BOOKS, JSON, rss
from tests.support.browser import require_browser
from tests.support.quilt import PAGEQUILT
from tests.support.waiting import eventually

NEWS = (
    "1",
    "Ferry late",
    '<link rel="stylesheet" href="/a.css"><script src="/a.js"></script>Sorry',
)


async def pin_pointer(quilt, source, pointer, **more):
    draft = {"pointer": pointer, **more}
    id = (await quilt.post(f"/v1/sources/{source}/components", draft))["id"]

    async def is_read():
        return (await quilt.component(id))["state"] != "pending"

    await eventually(is_read, f"the first clip of {pointer}")
    return id


async def test_a_json_value_is_followed_from_its_pointer(quilt, site):
    async def check(body):
        site.publish(body if isinstance(body, str) else json.dumps(body), content_type=JSON)
        return await quilt.refresh(source)

    source = await quilt.add_source(site.publish(json.dumps(BOOKS), content_type=JSON))
    price = await pin_pointer(quilt, source, "/0/price")
    assert (await quilt.component(price))["title"] == "price of Dune"

    await check(BOOKS[::-1])
    broken = await check('[{"id": 17, "price": 0')
    assert "cut short" in broken["problem"]["message"]
    assert (await quilt.component(price))["state"] == "current"
    assert await quilt.events(source) == []

    await check([BOOKS[1], BOOKS[0] | {"price": 1.659}])
    await check(BOOKS[1:])
    updated, missing = await quilt.events(source)
    assert updated["data"]["value"]["number"] == 1.659
    assert missing["data"]["reason"] == "Dune is no longer in its list"


async def test_a_member_can_be_ignored_while_another_is_followed_by_itself(quilt, site):
    def status(ms, boats):
        body = {"query_ms": ms, "boats": boats, "wind": 3.5}
        return site.publish(json.dumps(body), content_type=JSON)

    source = await quilt.add_source(status(1.5, 4))
    whole = await pin_pointer(quilt, source, "", ignore=['[data-pointer="/query_ms"]'])
    boats = await pin_pointer(quilt, source, "/boats")

    for edition in ((27.25, 4), (3.5, 5)):
        status(*edition)
        await quilt.refresh(source)

    assert sorted(event["subject"] for event in await quilt.events(source)) == sorted(
        [whole, boats]
    )


async def test_a_feed_needs_one_request_and_offers_its_entries(quilt, site):
    url = site.publish(rss(NEWS), content_type="text/xml")
    source = await quilt.add_source(url, render="auto")
    (offer,) = (await quilt.get(f"/v1/sources/{source}/components"))["items"]
    await quilt.pin(source, offer["selector"])

    site.publish(rss(("2", "Fair", "On the quay"), NEWS), content_type="text/xml")
    await quilt.refresh(source)

    (event,) = await quilt.events(source)
    assert (offer["title"], event["data"]["change"]["summary"]) == ("Harbour", "1 item added")
    assert [each.path for each in site.requests if each.path != "/robots.txt"] == ["/", "/"]


async def test_a_pointer_that_cannot_be_used_says_why(quilt, site):
    data = await quilt.add_source(site.publish("[1]", "/data", content_type=JSON))
    page = await quilt.add_source(site.publish("<p>Hello</p>"))
    drafts = {
        "names nothing": (data, {"pointer": "/1"}),
        "not both": (data, {"pointer": "/0", "selector": "p"}),
        "Give a `selector`": (data, {}),
        "picks in JSON": (page, {"pointer": "/0"}),
    }
    for cause, (source, draft) in drafts.items():
        answer = await quilt.api.post(f"/v1/sources/{source}/components", json=draft)
        assert (answer.status_code, cause in answer.text) == (422, True), answer.text


async def test_a_value_keeps_its_record_through_an_export(quilt, site):
    source = await quilt.add_source(site.publish(json.dumps(BOOKS), content_type=JSON))
    await pin_pointer(quilt, source, "/0/title")
    exported = await quilt.get("/v1/export")
    await quilt.call("DELETE", f"/v1/sources/{source}")
    site.publish(json.dumps(BOOKS[::-1]), content_type=JSON)

    await quilt.post("/v1/import", exported)

    (source,) = (await quilt.get("/v1/sources"))["items"]
    await quilt.checked(source["id"], 1)
    (pin,) = (await quilt.get(f"/v1/sources/{source['id']}/components", pinned=True))["items"]
    await eventually(lambda: quilt.text_of(pin["id"]), "the imported component's clip")
    assert await quilt.text_of(pin["id"]) == "Dune"


def test_track_follows_a_pointer_through_files(tmp_path):
    names = [tmp_path / f"{day}.json" for day in range(3)]
    for name, books in zip(names, (BOOKS, BOOKS[::-1], BOOKS[1:]), strict=True):
        name.write_text(json.dumps(books))

    command = [*PAGEQUILT, "track", "--json", "--pointer", "/0/price", "--train", *names]
    lines = subprocess.check_output(command, text=True).splitlines()

    selectors = [json.loads(line)["matches"][0]["selector"] for line in lines]
    assert selectors == ['[data-pointer="/2/price"]', None]


@pytest.mark.settings(render_timeout=120)
async def test_data_is_read_as_it_is_sent_whatever_render_says(quilt, site):
    source = await quilt.add_source(site.publish(json.dumps(BOOKS), content_type=JSON))
    await pin_pointer(quilt, source, "/0/price")
    await quilt.call("PATCH", f"/v1/sources/{source}", {"render": "always"})
    await quilt.refresh(source)

    site.publish(json.dumps([BOOKS[0] | {"price": 3}]), content_type=JSON)
    site.requests.clear()
    checked = await quilt.refresh(source)

    assert (checked["state"], checked["is_html"], len(site.requests)) == ("ok", False, 1)
    assert [event["data"]["text"] for event in await quilt.events(source)] == ["3"]


@pytest.mark.settings(render_timeout=120)
async def test_data_that_claims_to_be_html_leaves_the_browser(quilt, site):
    require_browser()
    url = site.publish(json.dumps(BOOKS), content_type="text/html")
    source = await quilt.add_source(url, render="always")
    await pin_pointer(quilt, source, "/0/price")
    site.requests.clear()

    checked = await quilt.refresh(source)

    assert (checked["state"], checked["is_html"], len(site.requests)) == ("ok", False, 1)


@pytest.mark.settings(render_timeout=120)
async def test_data_takes_no_steps(quilt, site):
    step = {"do": "click", "selector": "main"}
    url = site.publish(json.dumps(BOOKS), content_type=JSON)
    source = await quilt.add_source(url)

    refusal = await quilt.api.post(f"/v1/sources/{source}/steps", json=step)
    await quilt.call("PATCH", f"/v1/sources/{source}", {"steps": [step]})

    assert refusal.status_code == 422
    assert "nothing for a step" in refusal.json()["detail"]
    assert (await quilt.refresh(source))["problem"]["message"] == refusal.json()["detail"]
