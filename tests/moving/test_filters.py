import pytest

from pagequilt.blobs.compression import pack
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.following import select_block
from pagequilt.engine.ignoring import read_counted
from pagequilt.records.imports import Filter, Wanted
from pagequilt_composer.imports.filters.resolving import resolve
from tests.moving.market import STORIES, feed, fish, lantern, news
from tests.support.site import document


def filter_of(written):
    kind, _, expression = written.partition(" ")
    return Filter(kind=kind, expression=expression)


def picked(body, *filters, ignore=(), most=50, content_type="text/html"):
    """The text that counts in each block, and the reasons for what was left out."""
    packed = PackedPage(pack(body.encode()), content_type, "https://harbour.example/")
    wanted = Wanted(picks=[[filter_of(f)] for f in filters], ignore=[*map(filter_of, ignore)])
    outcome = resolve(packed, wanted, most)
    page = packed.parse([block.selector for block in outcome.blocks])
    blocks = ((select_block(page, each.selector), each.ignore) for each in outcome.blocks)
    counted = [read_counted(page, node, ignore)[0] for node, ignore in blocks]
    return [" ".join(c.content.text.split()) for c in counted], [e.why for e in outcome.left]


@pytest.mark.parametrize(
    "written",
    [
        "css #tides tr:last-child td + td",
        "css tr:-soup-contains('Low') td:last-child",
        "css td:contains(12:)",
        "xpath //table/tr[2]/td[2]",
        "xpath /html/body/main/table/tbody/tr[last()]/td[2]/text()",
        "xpath //td[normalize-space()='Low']/following-sibling::td",
        "xpath (//td)[4]",
        "xpath string(//td[ends-with(., ':25')])",
        r"xpath //td[re:test(., '^12:\d+$')]",
    ],
)
def test_a_filter_names_the_same_cell_however_it_is_written(written):
    assert picked(news(), written) == (["12:25"], [])


def test_several_alike_are_one_list_in_which_only_they_count():
    assert picked(news(), "css a.headline") == ([" ".join(STORIES)], [])
    assert picked(news(), "xpath //li/a/@href") == ([" ".join(STORIES)], [])
    assert picked(news(), "css .headline", "css .views") == picked(news(), "css #news ul")


def test_what_only_one_item_has_beside_the_filter_is_ignored_in_all():
    def shop(*sold):
        ends = [
            "<s class=out>Sold out</s>" if n in sold else "<button>Buy</button>" for n in range(4)
        ]
        items = "".join(f"<li><b class=price>£{n}</b> {end}" for n, end in enumerate(ends))
        return PackedPage(
            pack(document(f"<ul>{items}</ul>").encode()), "text/html", "https://a.example/"
        )

    (block,) = resolve(shop(0), Wanted(picks=[[filter_of("css .price")]]), 50).blocks
    later = shop(0, 2).parse([block.selector])
    counted, _ = read_counted(later, later.select(block.selector), block.ignore)
    assert counted.content.text.split() == ["£0", "£1", "£2", "£3"]


def test_items_of_two_shapes_are_still_one_list():
    items = (
        "<li><b><a>Cod</a></b> <i>9:00</i><li><a>Hake</a> <i>9:10</i><li><a>Sole</a> <i>9:20</i>"
    )
    page = document(f"<ul>{items}</ul><p>Mind the gulls.</p>")
    assert picked(page, "css a") == (["Cod Hake Sole"], [])


def test_blocks_that_are_named_one_by_one_stay_apart():
    texts, left = picked(news(), "css #weather, #news, #gone")
    assert ([text.split()[0] for text in texts], left) == (["Headlines", "Forecast"], [])


def test_elements_among_loose_words_are_all_kept():
    page = document("<p>Cod is <b>12</b> and hake is <b>9</b> today.</p><p>Mind the gulls.</p>")

    assert picked(page, "css b") == (["12", "9"], ["Those of today are followed one by one."])
    (text,), (why,) = picked(page, "css b", most=1)
    assert (text, "too many" in why) == ("Cod is 12 and hake is 9 today.", True)


def test_ignored_parts_and_lines():
    ignore = ["css .views", "text LAST UPDATED", r"pattern ^High\s", "xpath //footer", "css #later"]
    (text,), left = picked(news(), ignore=[*ignore, "text nowhere"])

    assert all(each in text for each in (*STORIES, "Sun", "12:25"))
    assert not any(each in text for each in ("views", "9:00", "06:10", "Printed"))
    assert left == ["No part of the block holds just that at present."]


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("css #gone", "names nothing"),
        ("css script", "does not see"),
        ("xpath //p/@class", "the attribute class"),
        ("xpath count(//p)", "computes a value"),
        ("xpath tokenize(//p, ' ')", "cannot be evaluated"),
        ("jsonpath $.name", "reads JSON"),
    ],
)
def test_a_filter_that_names_nothing_to_follow_says_so(written, why):
    texts, (left,) = picked(lantern(), written)
    assert (texts, why in left) == ([], True)


def test_a_product_is_its_shown_price_and_stock():
    assert picked(lantern(), "product") == (["$120.00", "In stock"], [])
    assert picked(lantern(), "jsonpath $..price") == picked(lantern(), "product")
    assert picked(news(), "product")[0] == []
    bare = "<title>Dune</title><div><h1>Dune</h1><p class=price>£9.99</p>Sold out<p>A novel</div>"
    assert picked(bare, "product") == (["£9.99", "Sold out"], [])


@pytest.mark.parametrize(
    ("written", "texts", "omissions"),
    [
        ("jsonpath $.fish[?(@.name=='Hake')].price", ["9"], 0),
        ("jsonpath fish[0].price", ["12"], 0),
        ("jq .fish[] | select(.price > 10) | .name", ["Cod"], 0),
        ('jq .["fish"][-1].price', ["9"], 0),
        ("jsonpath $..price", ["12", "9"], 1),
        ("jsonpath $.fish[*]", ["name price Cod 12 Hake 9"], 0),
        ("jq .fish | map(.price) | add", ["name price Cod 12 Hake 9"], 1),
        ("jsonpath $.meat", [], 1),
        ("css .price", [], 1),
    ],
)
def test_json(written, texts, omissions):
    found, left = picked(fish(), written, content_type="application/json")
    assert (found, len(left)) == (texts, omissions)


def test_xml_and_feeds():
    xml = '<a xmlns="urn:a"><rate of="EUR">1.1</rate><rate of="GBP">1.3</rate></a>'
    assert picked(xml, "xpath //rate[@of='EUR']/@of", content_type="text/xml") == (["EUR"], [])
    (text,), _ = picked(feed(), "xpath //item/title", content_type="application/rss+xml")
    assert all(story in text for story in STORIES)
