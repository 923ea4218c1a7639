"""A block's value, from the page to the API, the series and the alerts."""

import csv
import io

import msgspec
import pytest

from pagequilt.blobs.clips import clips_of_source, unpack_clip
from pagequilt.blobs.compression import pack
from pagequilt.engine.html.page import BARE_TEXT
from pagequilt.records.tracks import Track
from pagequilt.records.values import SeriesPart
from pagequilt_launcher.upgrades.format_2_values import start_value_series
from tests.events.blocks import listing, table
from tests.events.subscribers import follow, subscribe, until
from tests.support.site import document
from tests.support.waiting import eventually


def kettle(price):
    return f"<h2>Steel kettle 1.7 L</h2><p class=price>{price}</p>"


def fuel(diesel):
    return table(["Petrol", "1,899 €"], ["Diesel", diesel], ["Gas", "0 €"])


def below(number, **more):
    return {"threshold": {"direction": "below", "value": number, **more}}


async def numbers_of(block, **params):
    found = await block.quilt.get(f"/v1/components/{block.id}/values", **params)
    return [point["number"] for point in found["items"]]


async def alerts_for(block, receiver, conditions, versions):
    """The numbers of the events that a subscription is sent."""
    path, _ = await subscribe(block.quilt, receiver, conditions=conditions)
    witness = type(receiver)(block.site, "/witness")
    await subscribe(block.quilt, witness)
    before = len(await block.quilt.events(block.source))
    await block.becomes(*versions)
    await witness.has_taken(len(await block.quilt.events(block.source)) - before)
    await until(block.quilt, path, waiting=0)
    return receiver.numbers


async def test_the_value_is_on_the_component_in_its_events_and_in_a_series(quilt, site):
    block = await follow(quilt, site, kettle("$59.99"))
    value = (await quilt.component(block.id))["value"]
    assert (value["number"], value["currency"], value["text"]) == (59.99, "USD", "$59.99")

    await block.becomes(kettle("Sold out"))
    assert (await quilt.component(block.id))["value"] is None
    await block.becomes(kettle("<del>$59.99</del> <ins>$39.99</ins>"), kettle("$39.99, hurry"))

    gone, sale, _ = [event["data"] for event in await quilt.events(block.source)]
    assert (gone["value"], gone["in_stock"]) == (None, False)
    assert (sale["previous_value"]["number"], sale["value"]["number"]) == (59.99, 39.99)
    assert await numbers_of(block) == [59.99, 39.99]
    history = (await quilt.get(f"/v1/components/{block.id}/history"))["items"]
    assert history[1]["summary"] == "Back in stock, $59.99 to $39.99"

    await block.becomes(None)
    assert (await quilt.component(block.id))["value"] is None


async def test_an_ignored_part_supplies_no_value(quilt, site):
    source = await quilt.add_source(site.publish(document("<p id=a><b>$59</b> <i>$45</i></p>")))
    draft = {"selector": "#a", "ignore": ["i"]}
    pinned = await quilt.post(f"/v1/sources/{source}/components", draft)

    found = await until(quilt, f"/v1/components/{pinned['id']}", state="current")

    assert found["value"]["number"] == 59


async def test_a_list_has_no_value(news):
    await news.becomes(listing("1", "2", "3"))

    assert (await news.quilt.component(news.id))["value"] is None
    assert await numbers_of(news) == []


STOCK = [
    "In stock (5)",
    "In stock (4)",
    "Unavailable. Get an email when it is back in stock",
    "In stock (9)",
]
STRUCK = '<b style="text-decoration: line-through">$120.00</b> $89.00'


@pytest.mark.parametrize(
    ("conditions", "versions", "wanted"),
    [
        (below(100), [kettle("$120.00"), kettle(STRUCK)], [1]),
        (below(50), [*map(kettle, ["$59", "Sold out", "$39", "Sold out", "$38"])], [2]),
        (below(50), [*map(kettle, ["$59", "€45", "$39"])], [2]),
        (below(50) | {"types": ["component.updated"]}, [kettle("$59"), None, kettle("$39")], [2]),
        (below(5), STOCK, [1]),
        (below(1.7, decimal_mark=","), [kettle("1,759 €"), kettle("1,659 €")], [1]),
        (
            below(1.7, label="diesel", decimal_mark=","),
            [*map(fuel, ["1,759 €", "–", "1,659 €", "–", "1,649 €"])],
            [2],
        ),
        (below(5), [table(["7", "100"], ["8", "9"]), table(["4", "100"], ["8", "9"])], [1]),
        (
            below(5, label="Row 799:"),
            [table(*([f"Row {n}:", f"{last} m"] for n in range(800))) for last in (9, 4)],
            [1],
        ),
        (
            {"movement": {"direction": "falls", "amount": 5}},
            [*map(kettle, ["$19.99", "$14.99", "$12.99", "$30", "Sold out", "$20"])],
            [1, 5],
        ),
        (
            {"movement": {"direction": "rises", "percent": 10}},
            [*map(kettle, ["$100", "$109", "$50", "$55"])],
            [3],
        ),
        ({"new_lowest": True}, [*map(kettle, ["$50", "$40", "$60", "$45", "$40", "$39"])], [1, 5]),
        ({"back_in_stock": True}, STOCK, [3]),
        ({"back_in_stock": True}, [*map(kettle, ["$59", "$49", "Sold out", "$49"])], [3]),
    ],
)
async def test_conditions_go_by_the_value(quilt, site, receiver, conditions, versions, wanted):
    block = await follow(quilt, site, versions[0])

    assert await alerts_for(block, receiver, conditions, versions[1:]) == wanted


@pytest.mark.parametrize("first", [0, 1], ids=["picked in stock", "picked as bare text"])
async def test_a_stock_line_that_loses_its_element_is_back_in_stock(quilt, site, receiver, first):
    lines = ["<p id=line>In stock</p>", "<i></i>Unavailable"] * 3
    pages = [f"<title>Dune</title><div><h1>Dune</h1>{each}<p>A novel</p></div>" for each in lines]
    source = await quilt.add_source(site.publish(pages[first]))
    await quilt.pin(source, f"body > div{BARE_TEXT}" if first else "#line")
    path, _ = await subscribe(quilt, receiver, conditions={"back_in_stock": True})
    for page in pages[first + 1 : 5]:
        site.publish(page)
        await quilt.refresh(source)

    await receiver.has_taken(2)
    await until(quilt, path, waiting=0)
    assert [event["data"]["text"] for event in receiver.taken] == ["In stock"] * 2


async def test_the_figure_that_a_condition_would_read_can_be_asked_for(quilt, site):
    block = await follow(quilt, site, fuel("1,659 €"))
    path = f"/v1/components/{block.id}/figure"

    open_one = (await quilt.get(path, label="Diesel"))["value"]
    assert (open_one["decimal_mark"], open_one["readings"]) == (None, {",": 1.659, ".": 1659})
    assert (await quilt.get(path, label="Diesel", decimal_mark=","))["value"]["number"] == 1.659
    assert (await quilt.get(path, label="Coal"))["value"] is None


async def test_a_long_series_is_paged_and_goes_with_its_pin(quilt, site):
    block = await follow(quilt, site, kettle("$100"))
    await block.becomes(*(kettle(f"${price}") for price in range(101, 138)))
    store = quilt.runtime.store

    assert await numbers_of(block) == list(range(100, 138))
    for after in (0, 5, 12, 20, 30):
        assert await numbers_of(block, after=after, limit=8) == list(range(100, 138))[after:][:8]
    assert await store.count(SeriesPart) == 2

    async def has_none():
        return not await store.count(SeriesPart)

    await quilt.call("DELETE", f"/v1/components/{block.id}")
    await eventually(has_none, "the series to go")


async def test_another_pick_starts_another_series(quilt, site):
    def shop(price):
        return document(f"<h1>Kettle</h1><p id=a><b>{price}</b></p><h2>Mug</h2><p id=b>$7</p>")

    source = await quilt.add_source(site.publish(shop("$59")))
    path = f"/v1/components/{await quilt.pin(source, '#a')}"
    site.publish(shop("$49"))
    await quilt.refresh(source)

    async def after_picking(selector):
        await quilt.call("PATCH", path, {"selector": selector})
        await until(quilt, path, state="current")
        return [point["number"] for point in (await quilt.get(f"{path}/values"))["items"]]

    assert await after_picking("#a b") == [59, 49]
    assert await after_picking("#b") == [7]


async def test_the_csv_keeps_a_page_s_text_as_text(quilt, site):
    block = await follow(quilt, site, "<p>In stock (2)</p>")
    await block.becomes("<p>=1+1 sold out</p>")

    answer = await quilt.api.get(f"/v1/components/{block.id}/values.csv")

    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert [(row["number"], row["text"]) for row in rows] == [
        ("2", "In stock (2)"),
        ("", "'=1+1 sold out"),
    ]


async def test_an_upgrade_reads_the_series_from_the_stored_clips(quilt, site, receiver):
    block = await follow(quilt, site, kettle("$59"))
    await block.becomes(*map(kettle, ["$45", "Sold out"]))
    store = quilt.runtime.store
    for blob in await store.list_blobs(clips_of_source(block.source)):
        clip = unpack_clip(await store.get_blob(blob.key))
        old = {"markup": clip.markup, "content": clip.content}
        await store.put_blobs({blob.key: pack(msgspec.json.encode(old))})

    def without_series(track):
        state = track.components[block.id].model_copy(update={"series": None})
        return track.but(components={block.id: state})

    await store.update(Track, block.source, without_series)
    assert await numbers_of(block) == []

    await start_value_series(store)

    assert await numbers_of(block) == [59, 45]
    later = [*map(kettle, ["$44", "$60", "$30"])]
    assert await alerts_for(block, receiver, below(50), later) == [5]


async def test_a_cell_or_a_stock_line_is_called_by_whose_it_is(quilt, site):
    def shop(stock, fare):
        cards = "".join(
            f"<li><h3><a href=/{name}>{name}</a></h3><p>£5</p><p class={name}>{said}</p></li>"
            for name, said in (("Dune", "In stock"), ("Emma", stock), ("Walden", "In stock"))
        )
        fares = f"<tr><th>Route<th>Fare<tr><td>Island<td>£4<tr><td>Mainland<td id=fare>{fare}"
        return document(f"<ul>{cards}</ul><table>{fares}</table>")

    source = await quilt.add_source(site.publish(shop("Sold out", "£12")))
    for selector in (".Emma", "#fare"):
        await quilt.pin(source, selector)

    site.publish(shop("In stock", "£13"))
    await quilt.refresh(source)

    titles = {event["data"]["title"] for event in await quilt.events(source)}
    assert titles == {"Emma: stock", "Mainland: Fare"}


async def test_a_tile_tells_its_owner_alone_what_the_page_is_now_about(quilt, site):
    def product(name):
        return document(f"<h1>{name}</h1><p class=price>£9.99</p>", f"{name} | Books")

    source = await quilt.add_source(site.publish(product("Dune")))
    page = await quilt.post("/v1/pages", {"components": [await quilt.pin(source, ".price")]})
    path = f"/v1/pages/{page['id']}"
    key = (await quilt.post(f"{path}/links", {}))["key"]

    site.publish(product("Emma"))
    await quilt.refresh(source)

    assert (await quilt.get(path))["tiles"][0]["notice"] == "The page is now about Emma."
    shared = await quilt.get(path, key=key)
    assert shared["tiles"][0]["state"] == "missing"
    assert "Emma" not in str(shared)
