import feedparser
import pytest

from pagequilt_composer.delivery.feed_items import Followed, item_entries, told_once, urn
from tests.events.blocks import content, listing, notices, table
from tests.events.subscribers import follow, subscribe


async def feed_of(quilt, **scope):
    return (await quilt.post("/v1/feeds", scope))["url"]


async def read(reader, url):
    answer = await reader.api.get(url)
    feed = feedparser.parse(answer.content, response_headers=dict(answer.headers))
    assert (feed.bozo, feed.version) == (False, "atom10")
    return feed.entries


async def test_each_new_item_is_one_entry_whose_id_lasts(quilt, news, stranger):
    url = await feed_of(quilt, component_id=news.id)
    first = await read(stranger, url)

    await news.becomes(listing(*"BA"), listing(*"CBA"), listing(*"CB"), listing(*"CBA"))
    later = await read(stranger, url)

    assert [entry.title for entry in first] == ["Story A", "Story B"]
    assert [(each.id, each.updated) for each in later[1:]] == [(e.id, e.updated) for e in first]
    assert (later[0].title, later[0].link) == ("Story C", f"{news.site.origin}/story/C")


async def test_items_left_out_of_an_event_are_in_the_feed(quilt, news, stranger):
    url = await feed_of(quilt, component_id=news.id)

    await news.becomes(listing(*range(120), "A", "B"))

    assert (await quilt.events(news.source))[0]["data"]["change"]["truncated"]
    assert len({entry.id for entry in await read(stranger, url)}) == 122


async def test_a_pages_feed_merges_blocks_of_any_kind_and_tells_of_a_loss(quilt, site, stranger):
    status = await follow(quilt, site, "<p>Up</p>", "/status")
    prices = await follow(quilt, site, table(["Gold", 1]), "/prices")
    page = await quilt.post("/v1/pages", {"title": "Mine", "components": [status.id, prices.id]})
    url = await feed_of(quilt, page_id=page["id"])

    await status.becomes("<p>Down &lt;script&gt;\x02</p>")
    await prices.becomes(table(["Gold", 2]))
    await status.becomes("<p>Up</p>", None)

    entries = await read(stranger, url)
    assert [entry.title.rpartition(": ")[2] for entry in entries] == [
        *("No longer found", "Down <script> to Up", "1 to 2", "Up to Down <script>"),
        *("Gold", "On the board · Up"),
    ]
    assert "<ins>Down &lt;script&gt;</ins>" in entries[3].content[0].value


async def test_an_unchanged_feed_is_not_sent_again_and_a_revoked_one_is_gone(quilt, news, stranger):
    feed = await quilt.post("/v1/feeds", {"component_id": news.id})
    known = {"If-None-Match": (await stranger.api.get(feed["url"])).headers["etag"]}

    async def status(url):
        return (await stranger.api.get(url, headers=known)).status_code

    assert await status(feed["url"]) == 304
    await news.becomes(listing("C"))
    assert await status(feed["url"]) == 200
    renewed = await quilt.post(f"/v1/feeds/{feed['id']}/token")
    assert [await status(feed["url"]), await status(renewed["url"])] == [404, 200]
    await quilt.call("DELETE", f"/v1/feeds/{feed['id']}")
    assert await status(renewed["url"]) == 404


async def test_a_new_price_is_an_entry_and_an_edited_headline_is_not(quilt, news, stranger):
    url = await feed_of(quilt, component_id=news.id)
    edited = listing(*"AB").replace("Story A", "Better words")

    await news.becomes(edited, edited.replace("Story B</a>", "Story B</a> now €5"))

    titles = [entry.title for entry in await read(stranger, url)]
    assert titles == ["On the board: “Story B” to “Story B now €5”", "Story A", "Story B"]


async def test_items_that_share_a_link_and_a_title_each_have_an_entry(quilt, site, stranger):
    board = await follow(quilt, site, notices(9, 5, 2))
    url = await feed_of(quilt, component_id=board.id)
    first = [entry.id for entry in await read(stranger, url)]

    await board.becomes(notices(16, 9, 5))
    later = [entry.id for entry in await read(stranger, url)]

    assert (len(set(first)), len(set(later)), later[1:]) == (3, 4, first)


@pytest.mark.parametrize(
    "shop",
    [
        lambda price, *more: table(
            *([name, "£1"] for name in more), ["Gold", price], ["Tin", "£2"]
        ),
        lambda price, *more: f"<p>Gold {price}</p>{listing(*more, 'A', 'B')}",
    ],
)
async def test_a_new_price_and_a_new_item_are_two_entries(quilt, site, stranger, shop):
    board = await follow(quilt, site, shop("£12"))
    url = await feed_of(quilt, component_id=board.id)

    await board.becomes(shop("£13", "Zinc"))
    item, price, *first = await read(stranger, url)

    assert ("Zinc" in item.title, "£13" in price.title, len(first)) == (True, True, 2)
    assert "Zinc" not in price.content[0].value


async def test_a_cards_new_price_is_told_under_its_name(quilt, site, stranger):
    cards = "<li><h3><a href=/p/1>Dune</a></h3><p>£{}<li><h3><a href=/p/2>Emma</a></h3><p>£8"
    board = await follow(quilt, site, cards.format(19))
    url = await feed_of(quilt, component_id=board.id)

    await board.becomes(cards.format(11))

    assert (await read(stranger, url))[0].title.endswith(": Dune £19 to £11")


def test_items_without_ids_keep_the_entries_that_readers_have():
    block = Followed("block", "", "https://site.test/", "", 0)
    first, later = (content(notices(day)).items for day in (2, 9))

    entries = told_once([*item_entries(block, later, 1, 1), *item_entries(block, first, 0, 0)])

    assert entries[1].id == urn("block", "//site.test/notices", "Changes to the ferry timetable")
    assert entries[0].id != entries[1].id


async def test_new_ranks_and_corrected_slips_add_no_entry(quilt, site, stranger):
    board = await follow(quilt, site, table([1, "Rovers"], [2, "Wandrers"]))
    url = await feed_of(quilt, component_id=board.id)

    await board.becomes(table([1, "City"], [2, "Rovers"], [3, "Wanderers"]))

    assert [entry.title for entry in await read(stranger, url)] == ["City", "Rovers", "Wandrers"]


async def test_a_return_is_no_new_item(quilt, site, receiver, stranger):
    board = await follow(quilt, site, listing(*"abc"))
    url = await feed_of(quilt, component_id=board.id)
    await subscribe(quilt, receiver, conditions={"new_items_only": True})

    await board.becomes(*(listing(*names) for names in ("dab", "abc", "dab", "eda")))
    await receiver.has_taken(2)

    assert receiver.numbers == [1, 4]
    assert [entry.title[-1] for entry in await read(stranger, url)] == [*"edabc"]


async def test_a_story_in_two_blocks_is_one_entry_of_the_page(quilt, site, stranger):
    top = await follow(quilt, site, listing(*"AB"), "/top")
    read_most = await follow(quilt, site, listing(*"BC"), "/most")
    page = await quilt.post("/v1/pages", {"title": "Mine", "components": [top.id, read_most.id]})
    url = await feed_of(quilt, page_id=page["id"])

    await top.becomes(listing(*"DAB"))
    first = await read(stranger, url)
    await read_most.becomes(listing(*"DABC").replace("Story D", "In other words"))

    assert [entry.title[-1] for entry in first] == ["D", "C", "A", "B"]
    assert [entry.id for entry in await read(stranger, url)] == [entry.id for entry in first]
