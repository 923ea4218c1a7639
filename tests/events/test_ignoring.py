import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.content import compare
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.ignoring import choose_parts, encode_parts, read_counted, repeats_of
from tests.events.blocks import table
from tests.events.subscribers import page_with


class Block:
    def __init__(self, html, *selectors):
        page, node = parsed(html)
        self.chosen = encode_parts([p for s in selectors for p in choose_parts(page, node, s)])
        self.last, _ = read_counted(page, node, self.chosen)

    def becomes(self, html):
        """The lines that the change adds, or None if there is no change."""
        now, compared = read_counted(*parsed(html), self.chosen, self.last)
        change, self.last = compare(self.last.content, compared), now
        return change and [line.text for line in change.diff if line.op == "added"]


def parsed(html):
    page = Page(page_with(html), "https://site.test/")
    return page, page.select("#block")


def offer(price, views):
    return f"<p>Kettle <b class=price>£{price}</b></p><p><i class=views>{views} views</i></p>"


def stories(*rows, counter="<span>{} views</span>"):
    items = (f"<li><a href=/s/{name}>Story {name}</a> {counter.format(n)}</li>" for name, n in rows)
    return f"<ul>{''.join(items)}</ul>"


def test_a_part_may_change_go_and_return_while_the_rest_still_counts():
    block = Block(offer(30, 12), ".views")

    assert block.becomes(offer(30, 13)) is None
    assert block.becomes("<p>Kettle <b class=price>£30</b></p>") is None
    assert block.last.ignoring.parts[0].count == 0
    assert block.becomes(offer(30, "1.2k")) is None
    assert block.becomes(offer(25, 1500)) == ["Kettle £25"]
    assert "1500 views" in block.last.ignoring.text


def test_a_part_is_followed_when_its_class_passes_to_something_that_counts():
    block = Block(offer(30, 12), ".views")
    redone = "<div>Kettle <i class=views>£{}</i></div><div><em class=seen>{} views</em></div>"

    assert block.becomes(redone.format(30, 13)) is None
    assert block.becomes(redone.format(30, 14)) is None
    assert block.becomes(redone.format(25, 15)) == ["Kettle £25"]


@pytest.mark.parametrize(
    ("first", "selector", "later"),
    [
        (
            "<p class=s>12 views</p><p class=s>3 left</p>",
            ".s:first-of-type",
            "<p class=s>{} left</p>",
        ),
        ("<p>12 views</p><div>£3</div>", "p", "<p>£{}</p>"),
        ("<p>12 views</p><div>Kettle</div>", "p", "<p>Sold out{}</p><div>Kettle</div>"),
    ],
)
def test_what_takes_a_lost_parts_place_still_counts(first, selector, later):
    block = Block(first, selector)
    one, two = ("", " again") if "Sold" in later else (3, 2)
    block.becomes(later.format(one))

    assert block.becomes(later.format(two))


def test_one_of_several_alike_is_followed_by_the_matcher_and_the_others_count():
    def metals(*rows):
        return table(["Metal", "Price"], *rows)

    block = Block(
        metals(["Gold", "£12"], ["Copper", "£3"], ["Silver", "£7"]),
        "tr:nth-child(2) td:nth-child(2)",
    )

    assert block.becomes(metals(["Gold", "£13"], ["Copper", "£3"], ["Silver", "£7"])) is None
    block.becomes(metals(["Copper", "£3"], ["Gold", "£13"], ["Silver", "£7"]))
    assert block.becomes(metals(["Copper", "£4"], ["Gold", "£14"], ["Silver", "£7"])) == [
        "Copper\t£4"
    ]


rows = st.dictionaries(st.sampled_from("ABCDEF"), st.integers(0, 99), min_size=1)


@settings(max_examples=25)
@pytest.mark.parametrize("counter", ["<span>{} views</span>", "<span class=votes>{}</span>"])
@given(versions=st.lists(rows, max_size=4))
def test_a_counter_in_every_item_hides_no_item_and_raises_nothing(counter, versions):
    last = {"A": 1, "B": 2}
    block = Block(stories(*last.items(), counter=counter), "li span")

    for version in versions:
        added = block.becomes(stories(*version.items(), counter=counter))
        assert (added is None) == (list(version) == list(last))
        assert {f"Story {name}" for name in version.keys() - last.keys()} <= set(added or ())
        last = version


def test_news_beside_a_repeated_counter_counts():
    block = Block(stories(("A", 1), ("B", 2)), "li span")
    cancelled = stories(("A", 5), ("B", 6)).replace("</li>", " <span>Cancelled</span></li>", 1)

    assert block.becomes(cancelled) == ["Story A Cancelled"]
    assert block.becomes(stories(("A", 7), ("B", 8), counter="<p><em>{} views</em></p>")) == [
        "Story A"
    ]
    assert block.becomes(stories(("A", 9), ("B", 10), counter="<p><em>{} views</em></p>")) is None


def test_a_class_that_tells_a_state_may_change_with_the_part():
    def quotes(*moves, price=5):
        return "".join(
            f"<li>Fund {n} <b class='figure price'>{price}</b> <b class='move {way}'>{by}%</b></li>"
            for n, (way, by) in enumerate(moves)
        )

    block = Block(quotes(("up", 1), ("up", 2)), ".move")

    assert block.becomes(quotes(("down", 3), ("up", 4))) is None
    assert block.becomes(quotes(("down", 3), ("up", 4), price=6)) == ["Fund 0 6", "Fund 1 6"]


def test_a_column_is_known_by_its_heading():
    def stock(names, *rows):
        return table(*rows).replace("<table>", "<table><tr><th>" + "<th>".join(names.split()))

    block = Block(stock("Item Views Left", ["Tin", 10, 3], ["Zinc", 20, 4]), "td:nth-child(2)")

    assert block.becomes(stock("Item Views Left", ["Tin", 11, 3], ["Zinc", "none", 4])) is None
    block.becomes(stock("Item Left Views", ["Tin", 3, 11], ["Zinc", 4, 21]))
    assert block.becomes(stock("Item Left Views", ["Tin", 2, 12], ["Zinc", 4, 22])) == ["Tin\t2\t"]


def test_choosing_other_parts_is_no_change_and_hides_none():
    block = Block(offer(30, 12))
    block.chosen = Block(offer(30, 12), ".views").chosen
    assert block.becomes(offer(30, 12)) is None

    block.chosen = None
    assert block.becomes(offer(25, 13)) == ["Kettle £25"]
    assert block.becomes(offer(25, 14)) == ["14 views"]


@pytest.mark.parametrize(
    "row",
    [
        "<li><b>{0}</b><span>by Ann</span><span>{0}0 views</span></li>",
        "<div class='card c{0}'><p><i class=m>by Ann</i><i></i><i class=m>{0}0 views</i></div>",
        "<table><tr><td>{0}<td>{0}0 views</table>",
    ],
)
def test_a_click_on_one_items_part_names_it_in_all(row):
    page, block = parsed("".join(map(row.format, (1, 2, 3))))
    clicked = [node for node in block.traverse() if node.text() == "20 views"][-1]

    selector, nodes = repeats_of(block, clicked)

    assert [node.text() for node in nodes] == ["10 views", "20 views", "30 views"]
    assert [part.count for part in choose_parts(page, block, f"#block {selector}")] == [3]


def test_a_click_covers_the_part_in_items_that_are_in_another_state():
    states = ("in", "out", "in")
    page, block = parsed("".join(f"<li>Book <i class='stock {s}'>{s}</i></li>" for s in states))

    assert len(repeats_of(block, page.select("li:last-child i"))[1]) == 3


@pytest.mark.parametrize("selector", ["#block", "footer", ".absent", "p["])
def test_a_part_must_be_inside_its_block(selector):
    with pytest.raises(SelectorError):
        Block(offer(30, 12), selector)
