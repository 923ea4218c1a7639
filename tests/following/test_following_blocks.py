"""What a pinned block does when its page changes around it, through the whole product."""

import pytest

from tests.support.site import document
from tests.support.waiting import eventually

TOP = "<section><h2>Top</h2><p>Harbour reopens after the storm</p></section>"
SPORT = "<section><h2>Sport</h2><p>Rovers draw again at home</p></section>"
BANNER = "<section><h2>Offer</h2><p>Subscribe today for less</p></section>"


@pytest.fixture
async def source(quilt, site):
    return await quilt.add_source(site.publish(document(TOP + SPORT)))


@pytest.fixture
async def top(quilt, source):
    return await quilt.pin(source, "section:nth-child(1)")


async def types_of_events(quilt, source):
    return [event["type"].removeprefix("component.") for event in await quilt.events(source)]


@pytest.mark.parametrize("body", [BANNER + TOP + SPORT, f"<div>{TOP}</div>{SPORT}", SPORT + TOP])
async def test_block_that_moves_is_followed_without_an_event(quilt, site, source, top, body):
    site.publish(document(body))
    await quilt.refresh(source)
    component = await quilt.component(top)
    assert component["state"] == "current"
    assert "Harbour" in component["text"]
    assert await quilt.events(source) == []


async def test_deleted_block_is_missing_and_never_its_neighbour(quilt, site, source, top):
    for body in (SPORT, SPORT + BANNER):
        site.publish(document(body))
        await quilt.refresh(source)
        component = await quilt.component(top)
        assert component["state"] == "missing"
        assert "Harbour" in component["text"]
    assert await types_of_events(quilt, source) == ["missing"]


async def test_look_alike_cards_each_keep_their_own(quilt, site):
    names = ["Apples from the coast", "Bread baked daily", "Cheese of the month"]

    def cards(css):
        return document("".join(f"<article class={css}><p>{name}</p></article>" for name in names))

    source = await quilt.add_source(site.publish(cards("card")))
    pinned = [await quilt.pin(source, f"article:nth-child({n})") for n in (1, 2, 3)]
    site.publish(cards("tile"))
    await quilt.refresh(source)
    components = [await quilt.component(each) for each in pinned]
    assert [(each["state"], each["text"]) for each in components] == [("current", n) for n in names]


async def test_two_blocks_cost_one_fetch_and_one_change_is_one_event(quilt, site, source, top):
    await quilt.pin(source, "section:nth-child(2)")
    site.requests.clear()
    site.publish(document(TOP.replace("reopens", "closes") + SPORT))
    await quilt.refresh(source)
    assert len(site.requests) == 1
    assert [event["subject"] for event in await quilt.events(source)] == [top]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<div id=app>Loading…</div><script src=/app.js></script>", "empty_shell"),
        (
            "<h1>We value your privacy</h1><p>We and our partners use cookies.</p>"
            "<button>Accept all</button><button>Manage options</button>",
            "consent_wall",
        ),
    ],
)
async def test_wall_keeps_the_last_clip_and_the_source_says_why(
    quilt, site, source, top, body, code
):
    site.publish(document(body))
    assert (await quilt.refresh(source))["problem"]["code"] == code
    assert "Harbour" in await quilt.text_of(top)

    site.publish(document(TOP + SPORT))
    assert (await quilt.refresh(source))["state"] == "ok"
    assert await types_of_events(quilt, source) == ["missing", "recovered"]


async def test_offered_components_keep_their_ids(quilt, site, source):
    async def ids():
        items = (await quilt.get(f"/v1/sources/{source}/components"))["items"]
        return {item["title"]: item["id"] for item in items if item["title"] in ("Top", "Sport")}

    before = await ids()
    site.publish(document(BANNER + SPORT + TOP.replace("reopens", "closes")))
    await quilt.refresh(source)
    assert len(before) == 2
    assert await ids() == before
    assert "closes" in await quilt.text_of(before["Top"])


async def test_pin_on_an_earlier_snapshot_misses_no_change(quilt, site, source):
    for verb in ("closes", "floods"):
        site.publish(document(SPORT + TOP.replace("reopens", verb)))
        await quilt.refresh(source)
    picked = {"selector": "section:nth-child(1)", "snapshot": 1}
    await quilt.post(f"/v1/sources/{source}/components", picked)
    await quilt.refresh(source)
    await eventually(lambda: quilt.events(source, after=1))
    texts = [event["data"]["text"] for event in await quilt.events(source)]
    assert ["closes" in texts[0], "floods" in texts[1], len(texts)] == [True, True, 2]


@pytest.mark.settings(min_interval=0.2, max_interval=0.2)
async def test_block_stays_fresh_with_nobody_asking(quilt, site, source, top):
    site.publish(document(TOP.replace("reopens", "closes") + SPORT))
    await eventually(lambda: quilt.events(source))
    assert "closes" in await quilt.text_of(top)


async def test_title_taken_from_the_content_does_not_outlive_it(quilt, site):
    site.publish(
        document("<div id=cases><h2>Storm warning</h2><p>From the county office</p></div>" + SPORT)
    )
    source = await quilt.add_source(site.url)
    cases = await quilt.pin(source, "#cases")
    site.publish(
        document("<div id=cases><h2>Flood warning</h2><p>From the county office</p></div>" + SPORT)
    )
    await quilt.refresh(source)
    assert (await quilt.component(cases))["title"] == "Flood warning"


async def test_block_with_the_same_markup_is_read_again_only_if_its_setting_changed(quilt, site):
    block = (
        "<div id=a><h2>Seats</h2><p>Stalls are on sale</p><p class=full>Circle is full</p></div>"
    )
    style = "<style>.early .full { display: none }</style>"
    source = await quilt.add_source(site.publish(document(f"{style}<main>{block}</main>")))
    seats = await quilt.pin(source, "#a")

    async def after(body):
        site.publish(document(body))
        await quilt.refresh(source)
        return await quilt.component(seats)

    first = await quilt.component(seats)
    moved = await after(f"{style}<main>{BANNER}{block}</main>")
    assert (moved["clip"], moved["state"]) == (first["clip"], "current")
    assert moved["seen_at"] > first["seen_at"]
    assert "Circle" not in (await after(f"{style}<main class=early>{block}</main>"))["text"]
    assert "Circle" in (await after(f"<main class=early>{block}</main>"))["text"]
    assert await types_of_events(quilt, source) == ["updated", "updated"]
