import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.values import Value
from pagequilt_composer.history.news import news_of
from tests.events.blocks import listing, table
from tests.events.news import cards, event, price
from tests.events.subscribers import follow


def told(*arguments, **data):
    news = news_of(event(*arguments, **data))
    return [news.headline, *(line.text for line in news.lines)]


def test_a_fallen_price_a_new_item_and_a_removed_one_are_all_named():
    old = cards(Dune="£19.99", Emma="£8.99", Ivanhoe="£5.00")
    new = cards(Dune="£14.99", Ivanhoe="£5.00", Kim="£7.50")

    assert told(old, new) == [
        "Books: Dune £19.99 to £14.99, “Kim” added, “Emma” removed",
        "Dune: £19.99 to £14.99",
        "Added: Kim (£7.50 · In stock)",
        "Removed: Emma (£8.99 · In stock)",
    ]


def test_a_link_that_moved_on_is_told_last():
    page = "<ul>{}<li><a href=/b>Bream</a><li><a href=/c>Cod</a><li><a href=/?p={}>Dab</a>"

    _, first, last = told(page.format("", 1), page.format("<li><a href=/h>Hake</a>", 2))

    assert (first, last.partition(":")[0]) == ("Added: Hake", "Dab, link")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>£19.99", "<p>£14.99"),
        ("<p>£19.99", "<p><del>£19.99</del> <ins>£14.99</ins>"),
        ("<p>Now only £19.99!", "<p>Now only £14.99!"),
        ("<h1>Dune</h1><p>£19.99<p>In stock", "<h1>Dune</h1><p>£14.99<p>In stock"),
    ],
)
@pytest.mark.parametrize("title", ["Dune: price", "Dune", "Price"])
def test_a_value_is_told_under_the_name_of_its_thing(old, new, title):
    values = {"previous_value": price("£19.99"), "value": price("£14.99"), "page_title": "Dune"}

    assert told(old, new, title, **values) == ["Dune: £19.99 to £14.99", "£19.99 to £14.99"]


HEADED = (
    "<table><tr><th>Day<th>Time<th>Fare ▼<tr><td>Monday<td>09:00<td>{}<tr><td>Monday<td>17:00<td>£4"
)
ESSAY = "<p>" + "The ferry sails from the north pier as it always has. " * 3 + "It takes {} cars."


@pytest.mark.parametrize(
    ("block", "old", "new", "line"),
    [
        ("<p>Gold: {}", "12", "13", "Gold: 12 to 13"),
        ("<p>Status: {}", "Open", "Closed", "Status: Open to Closed"),
        ("<p>{}", "Open", "Closed", "Open to Closed"),
        ("<p>Diesel € {}", "1.65", "1.59", "Diesel: € 1.65 to € 1.59"),
        ("<p>Visitors<p>{}<p>Sales<p>7", "120", "130", "Visitors: 120 to 130"),
        ("<p>{}<p>Visitors<p>7<p>Sales", "120", "130", "120 to 130"),
        (table(("Diesel", "{}"), ("Petrol", "1.80")), "1.65", "1.59", "Diesel: 1.65 to 1.59"),
        (HEADED, "£3", "£5", "Monday 09:00, Fare: £3 to £5"),
        ("<a href=/{}>Download</a>", 1, 2, "Link: https://site.test/1 to https://site.test/2"),
        (
            ESSAY,
            "forty",
            "sixty",
            "“…it always has. It takes forty cars.” to “…it always has. It takes sixty cars.”",
        ),
    ],
)
def test_each_thing_has_its_name_and_both_values(block, old, new, line):
    assert told(block.format(old), block.format(new))[1:] == [line]


def test_a_value_is_told_once_and_a_bare_title_gets_its_pages_subject():
    last, value = (
        Value(kind="stock", number=n, text=f"In stock ({n} left)", in_stock=True) for n in (13, 2)
    )
    data = {"previous_value": last, "value": value, "page_title": "Emma | Harbour Books"}

    headline, line = told(last.text, value.text, "Availability", **data)

    assert headline == f"Emma: Availability: {line}"
    assert line == "“In stock (13 left)” to “In stock (2 left)”"


def test_what_an_item_gains_is_said_under_its_name():
    old = cards(Dune="£5", Emma="£6")
    assert told(old, old.replace("£5", "£5<p>Signed"))[1:] == ["Dune: added “Signed”"]


def log(*entries):
    """Each is a thing, its time, and who did what. One without a number sums up those after it."""

    def row(name, time, what, number=None):
        own = f"/{name}/{number}" if number else f"/{name}"
        links = f"(<a href={own}/diff>diff</a> | <a href={own}/undo>undo</a>)"
        return f"<tr><td>{time}<td><a class=title href={own}>{name}</a> {links} {what}"

    return f"<table>{''.join(row(*entry) for entry in entries)}</table>"


def test_a_log_tells_its_new_entries_and_not_the_rows_that_sum_them_up():
    quay, first = ("Quay", "08:00", "Bo (Start)"), ("Mill", "09:00", "Al (Write it)")
    summary, second = ("Mill", "11:30", "2 changes"), ("Mill", "11:30", "Bo (New wheel)", 2)
    grouped = log(summary, second, (*first, 1), quay)
    assert told(log(first, quay), grouped) == [
        "Books: “Mill” added",
        "Added: Mill (11:30 · Bo (New wheel))",
    ]
    assert told(log(first, quay), log(summary, quay))[1:] == [
        "Mill: “09:00 · Al (Write it)” to “11:30 · 2 changes”"
    ]
    # A moved departure is no summary of another one.
    moved = log(("Mill", "09:30", "Al (Write it)"), second, quay)
    assert told(log(first, quay), moved)[1] == "Mill: 09:00 to 09:30"


def test_a_lone_link_that_many_items_have_is_still_told():
    def runs(*numbers):
        return table(*((f"Nightly build {n}", f"<a href=/log/{n}>failed</a>") for n in numbers))

    assert told(runs(2, 1), runs(3, 2, 1))[1:] == ["Added: Nightly build 3 (failed)"]


def sections(body):
    headed = (("Fees", body), ("History", "<p>It opened in 1794.<p>A storm took the pier."))
    return "".join(f"<h2>{name}[<a href=/edit/{name}>edit</a>]</h2>{text}" for name, text in headed)


def test_a_cell_inside_a_section_is_named_by_its_row():
    old = sections("<p>Pay at the office. " * 3 + table(("Short", "£12"), ("Long", "£19")))
    (line,) = news_of(event(old, old.replace("£19", "£21"))).lines
    assert (line.text, line.link) == ("Fees, Long: £19 to £21", None)


@pytest.mark.parametrize("length", [8, 30])
def test_a_line_that_comes_does_not_shift_the_others(length):
    rules = "".join(f"<p>Rule {n}" for n in range(length))
    lines = told(sections(f"{rules}<p>Ask us"), sections(f"<p>Closed today{rules}"))[1:]
    assert len(lines) == 2 and "Closed today" in lines[0] and "Ask us" in lines[1]


def test_figures_without_names_are_paired_by_their_places():
    prices = "<ul><li>£3.00<li>{}<li>£9.00</ul>"
    assert told(prices.format("£8.99"), prices.format("£7.49"))[1:] == ["£8.99 to £7.49"]


def test_a_subject_shows_where_two_long_texts_differ():
    link = "<a href=/downloads/of/the/harbour/office/for/visitors/and/crews/tides-{}.pdf>Tides</a>"
    headline = told(link.format("may"), link.format("june"))[0]
    assert "tides-may.pdf to …" in headline and headline.endswith("tides-june.pdf")


def test_stock_a_loss_and_a_reorder_are_said_in_words():
    stock = {"was_in_stock": False, "in_stock": True}
    assert told("Sold out", "In stock", "Dune: stock", **stock)[0] == "Dune: Back in stock"
    assert told(listing("A", "B"), listing("B", "A")) == ["Books: Items reordered"]
    lost = told("", "", type="component.missing", reason="The page answers 404.")
    assert lost == ["Books: No longer found", "The page answers 404."]


SHELVES = st.dictionaries(st.integers(0, 80).map("Book{}".format), st.integers(1, 4), min_size=2)


@given(SHELVES, SHELVES)
def test_every_item_that_differs_is_named_or_counted_and_no_other(old, new):
    shelves = ({name: f"£{n}.50" for name, n in sorted(each.items())} for each in (old, new))
    news = news_of(event(*(cards(**shelf) for shelf in shelves)))

    differing = {name for name in old | new if old.get(name) != new.get(name)}
    assert {line.name for line in news.lines} <= differing
    assert len(news.lines) + news.more == len(differing)
    assert len(news.headline) < 200
    for line in news.lines:
        assert line.old.startswith(f"£{old[line.name]}.50") if line.name in old else not line.old
        assert line.new.startswith(f"£{new[line.name]}.50") if line.name in new else not line.new


async def test_an_events_own_summary_says_the_news(quilt, site):
    block = await follow(quilt, site, "<p>Visitors: 120</p>")

    await block.becomes("<p>Visitors: 130</p>")

    (logged,) = await quilt.events(block.source)
    assert logged["data"]["change"]["summary"] == "120 to 130"
