"""Nothing that a user does is taken for news of the site, and no silence hides any."""

import pytest

from pagequilt.errors import InputError
from tests.support.site import Answer, document


def shop(price, other="Tea"):
    return document(
        f"<h1>Kettle</h1><p id=price>Price: {price} EUR</p>"
        f"<section id=more><h2>Also sold</h2><ul><li>{other}<li>Cups</ul></section>"
    )


@pytest.fixture
async def source(quilt, site):
    return await quilt.add_source(site.publish(shop(90)))


@pytest.fixture
async def price(quilt, source):
    return await quilt.pin(source, "#price")


async def news(quilt, source):
    return [(e["type"].split(".")[1], e["data"]["text"]) for e in await quilt.events(source)]


@pytest.mark.parametrize(
    ("there", "back"),
    [({"render": "auto"}, {"render": "never"}), ({"cookies": "a=b"}, {"cookies": ""})],
)
async def test_an_edit_and_its_undoing_replay_nothing(quilt, site, source, price, there, back):
    await quilt.call("PATCH", f"/v1/sources/{source}", there)
    site.publish(shop(150))
    await quilt.call("PATCH", f"/v1/sources/{source}", back)
    await quilt.refresh(source)

    assert await news(quilt, source) == [("updated", "Price: 150 EUR")]


async def test_what_an_edit_itself_changes_raises_no_event(quilt, site, source, price):
    site.publish(lambda request: Answer(shop(80 if "cookie" in request.headers else 90)))
    await quilt.call("PATCH", f"/v1/sources/{source}", {"cookies": "member=1"})
    assert "80" in await quilt.text_of(price)

    nothing = site.publish(document("<h1>About us</h1><p>We were founded long ago."), "/about")
    await quilt.call("PATCH", f"/v1/sources/{source}", {"url": nothing})
    assert (await quilt.component(price))["state"] == "missing"
    await quilt.call("PATCH", f"/v1/sources/{source}", {"url": site.url})

    assert (await quilt.component(price))["state"] == "current"
    assert await news(quilt, source) == []


async def test_confirming_on_an_old_snapshot_does_not_bring_it_back(quilt, site, source, price):
    site.publish(shop(20))
    await quilt.refresh(source)
    pick = {"selector": "#price", "snapshot": 1, "confirms": True}
    confirmed = await quilt.call("PATCH", f"/v1/components/{price}", pick)

    assert "20" in confirmed["text"]
    assert await news(quilt, source) == [("updated", "Price: 20 EUR")]


async def test_picking_another_block_is_no_news_but_its_changes_are(quilt, site, source, price):
    await quilt.call("PATCH", f"/v1/components/{price}", {"selector": "#more"})
    site.publish(shop(90, "Coffee"))
    await quilt.refresh(source)

    assert await news(quilt, source) == [("updated", "Also sold\nCoffee\nCups")]


async def test_a_page_that_stays_gone_is_missing_once_and_then_recovers(quilt, site, source, price):
    for outage, expected in [(2, []), (6, ["missing", "recovered"])]:
        site.publish("", status=404)
        for _ in range(outage):
            await quilt.refresh(source)
        site.publish(shop(90))
        await quilt.refresh(source)
        assert [kind for kind, _ in await news(quilt, source)] == expected

    assert "404" in (await quilt.events(source))[0]["data"]["reason"]


async def test_an_unreadable_snapshot_is_read_again(quilt, site, source, price, monkeypatch):
    async def fail(*_):
        raise InputError("The page takes too long to read.")

    site.publish(shop(70))
    with monkeypatch.context() as patch:
        patch.setattr(quilt.runtime.workers, "run", fail)
        assert (await quilt.refresh(source))["state"] == "failing"

    assert (await quilt.refresh(source))["state"] == "ok"
    assert await news(quilt, source) == [("updated", "Price: 70 EUR")]


async def test_a_pause_is_one_users_own_and_ends_in_one_event(quilt, site, source, price, invite):
    other = await invite("ann")
    theirs = await other.add_source(site.url)
    await other.pin(theirs, "#price")
    await other.call("PATCH", f"/v1/sources/{theirs}", {"paused": True})
    for value in (80, 70):
        site.publish(shop(value))
        await quilt.refresh(source)
    assert await news(other, theirs) == []

    await other.call("PATCH", f"/v1/sources/{theirs}", {"paused": False})
    await other.checked(theirs, 2)
    assert await news(other, theirs) == [("updated", "Price: 70 EUR")]


async def test_another_page_is_no_news_however_late_it_is_first_read(quilt, site, source, price):
    path = f"/v1/sources/{source}"
    await quilt.call("PATCH", path, {"paused": True})
    await quilt.call("PATCH", path, {"url": site.publish(shop(50), "/outlet")})
    await quilt.call("PATCH", path, {"paused": False})
    await quilt.checked(source, 2)

    assert "50" in await quilt.text_of(price)
    assert await news(quilt, source) == []


async def test_an_edit_that_also_pauses_or_resumes_is_no_news(quilt, site, source, price):
    path = f"/v1/sources/{source}"
    site.publish(lambda request: Answer(shop(80 if "cookie" in request.headers else 90)))
    await quilt.call("PATCH", path, {"cookies": "member=1", "paused": True})
    site.publish(lambda request: Answer(shop(70 if "cookie" in request.headers else 90)))
    await quilt.call("PATCH", path, {"cookies": "", "paused": False})

    assert "90" in await quilt.text_of(price)
    assert await news(quilt, source) == [("updated", "Price: 70 EUR")]
