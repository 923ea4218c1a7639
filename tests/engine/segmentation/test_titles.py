"""A title is a lasting name, and the first offers are what people watch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.html.page import Page
from pagequilt.engine.products import find_product
from pagequilt.engine.segmentation import segment, title_of

EDIT = "<span>[<a href=/edit>edit</a>]</span>"
PROSE = f"<p>{'Prose. ' * 30}</p>"
NEWS = ("The old lighthouse opens its stairs again", "A night ferry will run all summer long")
CARD = "<li><h3><a href=/{0}>{0}</a></h3><p class=price>£{1}</p><p>In stock</p></li>"
CARDS = CARD.format("Emma", "5.49") + CARD.format("Ulysses", "7.25") + CARD.format("Kim", "4.10")


def stories(folder, headlines=NEWS):
    return "".join(f"<li><h3><a href=/{folder}/{len(h)}-{h[0]}>{h}</a></h3>" for h in headlines)


def boxes(heading, rest, kind="box"):
    box = f"<div class={kind}><h3>{heading}</h3><p>{rest}</p></div>"
    return f"<div>{box.replace('<div', '<div id=x')}{box}</div>"


def titled(html, selector="#x", title="Courier", follows=None):
    page = Page(f"<title>{title}</title>{html}")
    return title_of(page, page.select(selector), follows)


def product(price="<del>£12.00</del> <ins>£9.99</ins>", stock="In stock (14 available)"):
    return Page(
        "<title>Dune | Books</title><header><a href=/>Books</a><p>Basket: £0.00</p></header>"
        f"<main><div><h1>Dune</h1><p class=price>{price}</p><p>{stock}</p>"
        "<p>Delivery costs £2.50 to any address on the mainland or the islands.</p>"
        f"<button>Add to basket</button></div><h2>Also bought</h2><ul>{CARDS}</ul></main>"
    )


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<div id=x><h2>Install <a href=#i>¶</a></h2><p>Run it.</p></div>", "Install"),
        (f"<div id=x><h2><span>Tides</span>{EDIT}</h2><p>High at six</p></div>", "Tides"),
        ("<div id=x><h2>Inbox (3) <button>Refresh</button></h2><p>Hello</p></div>", "Inbox"),
        ("<div id=x><h2><button>Fares</button></h2><p>Two pounds</p></div>", "Fares"),
        ("<div id=x><h2>Cases as of 3 March, 8:00</h2><p>None</p></div>", "Cases"),
        ("<div id=x><h2 hidden>Menu</h2><h3>Tides</h3><p>High at six</p></div>", "Tides"),
        (f"<h2>Fares {EDIT}</h2><p id=x>None today</p>", "Fares"),
        (
            f"<main><section><h2>News</h2><ul>{stories('news')}</ul></section>"
            "<table id=x><tr><th>Tide<th>Time<tr><td>High<td>06:10<tr><td>Low<td>12:25</table>",
            "Tide, Time",
        ),
        ("<div id=x><h3>One</h3><p>a</p><div hidden><h3>Two</h3></div></div>", "One"),
        ("<div id=x hidden><h3>Closed tab</h3><p>Rain</p></div>", "Closed tab"),
        ("<div id=x><h3>150</h3><p>New orders</p></div>", "New orders"),
        ("<div id=x><p>Today</p><h3>Snow is due</h3><p>Much.</p></div>", "Snow is due"),
        ("<div id=x><h2>Sport<ul><li>Golf<li>Polo</ul></h2><p>Scores</p></div>", "Sport"),
        (
            "<div id=x><div class=box-title>Weather</div><p>Rain, then more rain</p></div>",
            "Weather",
        ),
        ("<div id=x><h3>One</h3><p>a</p><h3>Two</h3><p>b</p></div>", "One, Two"),
        ("<div id=x><h2>Visits <small>by week</small></h2><p>Many</p></div>", "Visits"),
        ("<div id=x><h3>km/h</h3><canvas></canvas></div><p>More words", "Courier: chart"),
        ("<p><b>Parts:</b></p><ul id=x><li>One<li>Two</ul>", "Parts"),
        ("<p id=x>See also: <a href=/a>tides</a>, <a href=/b>winds</a></p>", "See also"),
        (
            f"<h2>Fares</h2><p>{'Prose. ' * 30}</p><table id=x><tr><th>To<th>Cost<tr><td>a<td>b",
            "Fares: table",
        ),
        (
            f"<h2>Fares</h2><p>{'Prose. ' * 30}</p><div id=x><table><tr><th>to<th>day<th>cost",
            "Fares: to, day, cost",
        ),
        (f"{PROSE}<table id=x><tr><th>Arizona<tr><th>Time<th>Lead<th>Votes<tr><td>1", "Arizona"),
        (f"{PROSE}<table id=x><tr><th>Weight<td>1 kg<tr><th>Power<td>2 kW", "Weight, Power"),
        (f"{PROSE}<div id=x class=productSpecs><p>Made of steel.</p>", "Courier: specifications"),
        (f"{PROSE}<div id=x class=has-news><p>Made of steel.</p>", "Courier: text"),
        (f"{PROSE}<p id=x>© 2027 Courier. All rights reserved.", "Footer"),
        (
            f"{PROSE}<p id=x>We use cookies to count visits to this site.",
            "Cookie notice",
        ),
        (
            "<div id=x><div class=col-4><h5 class=a>Orders</h5><p>12</div>"
            "<div class=col-8><h4>Sales by day</h4><p>None</div></div>",
            "Orders, Sales by day",
        ),
        (
            "<div id=x><div class=col-4><h4>Orders</h4></div>"
            "<div class=col-8><h5>Open</h5><p>None</div></div>",
            "Orders",
        ),
        (
            f"{PROSE}<div id=x><p class=subtitle><a href=/log>See logs</a>{PROSE}</div>",
            "Courier: text",
        ),
        (f"{PROSE}<div id=x><h3>◀ prev</h3><p>Made of steel.</p>", "Courier: text"),
        ("<div id=x><h2>Tickets (10 matches)</h2><p>None</p></div>", "Tickets"),
        (PROSE + boxes("Seals return to the bay", "3 March 2027"), "Courier: story"),
        (PROSE + boxes(NEWS[0], "<a href=/more>Read on</a>"), "Courier: story"),
        (PROSE + boxes("Seals are back", "At last.", "slide"), "Courier: story"),
        (PROSE + boxes("Ships in port a day", "<svg><text>2 May</svg>"), "Ships in port a day"),
        (PROSE + boxes("Daily sales", "4 minutes ago"), "Daily sales"),
        (PROSE + boxes("Clerk of the harbour", "May 2021 - Present"), "Clerk of the harbour"),
        (
            f"<h1>Quay</h1><div id=x><table><caption>Facts<tr><td>a</table>{'Prose. ' * 9}",
            "Quay",
        ),
        (
            f"<nav><select>{'<option>Welsh' * 9}</select></nav><header id=x><p>Cart<p>Search",
            "Header",
        ),
        ("<h2>Latest</h2><ul id=x><li>One<li>Two</ul>", "Latest"),
        (f"<ul id=x>{stories('news')}</ul><p>{'Prose. ' * 9}</p>", "Courier: headlines"),
        (
            f"<ul id=x>{stories('sport')}</ul><ul>{stories('town')}{stories('arts')}</ul>",
            "Sport: headlines",
        ),
        (f"<ul id=x>{CARDS}</ul><p>{'Prose. ' * 9}</p>", "Courier: products"),
        (f"<ul>{CARDS.replace('class=price', 'class=price id=x', 1)}</ul>", "Emma: price"),
        ("<p>Visitors: <b id=x>1,204</b></p>", "Visitors"),
        ("<table id=x><caption>League</caption><tr><th>Team</table>", "League"),
        ("<section id=x aria-label=Markets><p>DAX up</p></section>", "Markets"),
        ("<nav id=x><a href=/>Home</a> | <a href=/a>About</a></nav>", "Navigation"),
        ("<img id=x src=/a/cam.jpg alt='The harbour'>", "The harbour"),
        ("<img id=x src=/a/cam.jpg alt='_images/cam.jpg'>", "Courier: picture"),
        ("<canvas id=x></canvas>", "Courier: chart"),
        ("<div id=x><div class=card-header>Tides</div><canvas></canvas></div><p>More", "Tides"),
        (
            f"<p>{'Prose. ' * 9}<div id=x><h3><a href=#!/a>{NEWS[0]}</a></h3></div>",
            "Courier: story",
        ),
        ("<canvas id=x data-pagequilt-drawing='32 32'></canvas>", "Courier: picture"),
        ("<div id=x><h2>Texas<br><i>Partly cloudy</i></h2><p>Warm</p></div>", "Texas"),
        (
            f"<div id=x><a href=/sport/>Sport</a><ul>{stories('a')}{stories('b')}</ul></div>",
            "Sport",
        ),
        (
            "<p>Our weather diary<article id=x><h2><a href=/g>Gales</a></h2><p>On 3 March 2027",
            "Courier: story",
        ),
        ("<body id=x><button>Open main menu</button><p>Hello</p>", "Courier"),
        (f"<div id=x><h2>{'courier ' * 40}</h2>a</div>", "courier " * 6 + "courier…"),
        (f"{PROSE}<div id=x><h2>{NEWS[0]}, and {NEWS[1]}</h2>a</div>", "Courier: text"),
        (f"<div id=x><h2>{'天' * 99}</h2>a</div>", "天" * 59 + "…"),
    ],
)
def test_titles(html, title):
    assert titled(html) == title


@pytest.mark.parametrize(
    ("title", "owner"),
    [
        ("Tides, weather and ferries | Harbour Times", "Harbour Times"),
        ("Harbour Times: all the tides, the weather and the ferries of the bay", "Harbour Times"),
        ("Cheap ferries, tide tables, weather, moorings and more", "harbourtimes.example"),
        ("Welcome to the Quay Office Home Page!", "Quay Office"),
        ("Home", "harbourtimes.example"),
    ],
)
def test_a_block_with_no_name_gets_its_site_s_and_not_a_slogan(title, owner):
    html = f"<title>{title}</title>{PROSE}<p id=x>It is calm.</p>{PROSE}"
    page = Page(html, "https://www.harbourtimes.example/")
    assert title_of(page, page.select("#x")) == f"{owner}: text"


def test_a_place_is_not_titled_by_what_is_in_it_today():
    title = titled(f"<h2>New books</h2><ul>{CARDS}</ul>", "li:first-child .price", follows="place")
    assert title == "Price in the first item of New books"


@given(st.permutations(["Harbour", "Seals", "Bakers", "Rowers"]), st.integers(1, 9999))
def test_a_title_outlasts_the_contents(subjects, number):
    headlines = [f"{each} are in the news again on this fine day" for each in subjects[:3]]
    html = (
        f"<ul id=news>{stories('news', headlines)}</ul>"
        f"<div id=sales><div>Sales</div><b>{number}</b> <span>up {number % 90}%</span></div>"
        f"<p id=note>{subjects[0]} have written {number} letters to the editor of this paper.</p>"
    )
    titles = [titled(html, selector) for selector in ("#news", "#sales", "#note")]
    assert titles == ["Courier: headlines", "Sales", "Courier: text"]


def test_a_product_page_offers_its_price_and_stock_first():
    first = [(block.title, block.node.text()) for block in segment(product())[:2]]
    assert first == [("Dune: price", "£12.00 £9.99"), ("Dune: stock", "In stock (14 available)")]


def test_a_product_is_found_with_no_pick_but_not_in_a_list():
    found = find_product(product(stock="Sold out"))
    assert (found.name, found.price.value.number, found.stock.value.in_stock) == (
        "Dune",
        9.99,
        False,
    )
    assert find_product(Page(f"<title>Novels</title><h1>Novels</h1><ul>{CARDS}</ul>")) is None


def test_a_dashboard_offers_its_figures_and_charts_first():
    prose = f"<section><h2>About</h2><p>{'We measure things. ' * 9}</p></section>"
    figures = "<section><h2>Today</h2><p>Visitors</p><p>1,204</p><p>Orders</p><p>87</p></section>"
    chart = "<div><h3>Traffic</h3><div><canvas></canvas><i>0</i><canvas></canvas></div></div>"
    blocks = segment(Page(f"<main>{prose}{figures}{chart}</main>"))
    assert [block.title for block in blocks[:2]] == ["Today", "Traffic"]
    assert not any(block.node.tag == "canvas" for block in blocks)


def test_an_amount_on_a_chart_s_axis_is_not_offered_as_a_price():
    axis = "".join(f"<text class=price>${n}.00</text>" for n in (2, 4, 6))
    page = Page(f"<title>Sales</title><h1>Sales</h1><div><svg>{axis}</svg></div><button>Buy now")
    assert {block.node.tag for block in segment(page)} <= {"div", "svg", "h1"}


def test_what_a_visitor_cannot_see_is_not_offered():
    page = Page(
        "<style>.modal { display: none }</style><div><a href=#content>Jump to content</a></div>"
        "<div><div class=modal><h2>Sign up</h2><p>Now</p></div><div class=modal>Or not</div></div>"
        "<section><h2>Tides</h2><p>High at six</p></section>"
    )
    assert [block.title for block in segment(page)] == ["Tides"]


def test_a_shop_offers_its_goods_before_its_filters():
    kinds = "".join(f"<li><input type=checkbox> Kind {n} ({n}0)" for n in range(4))
    page = Page(
        f"<title>Novels</title><div><section><h2>Refine by</h2><ul>{kinds}</ul></section></div>"
        f"<div><form>30 results <select><option>By price</select></form><ol>{CARDS * 2}</ol></div>"
    )
    best, *others = segment(page)
    assert best.node.text().startswith("Emma")
    assert all(block.score <= 0.3 for block in others if block.node.css("input, select"))


def test_a_wiki_offers_its_lists_before_its_bare_headings():
    titles = ["Notices", "Events", "Wanted"]
    entries = "<ul><li>The basin is closed until Friday<li>The fuel berth takes cards only</ul>"
    text = "".join(f"<h2>{title} {EDIT}</h2>{entries}<p>{'Prose. ' * 20}</p>" for title in titles)
    blocks = segment(Page(f"{'<div>' * 8}<h1>Quay</h1>{text * 2}"))
    tags = [block.node.tag for block in blocks]
    assert {block.title for block in blocks if block.node.tag == "ul"} >= {*titles}
    assert "h2" not in tags[: tags.count("ul")]


def test_a_list_is_offered_before_its_entries():
    post = "<div class=post><h2><a href=/{0}>Notes {0}</a></h2><p>By Ada on May {0}, 2027</p></div>"
    card = "<div class=card><h5>Kettle {0}</h5><p>${0}0.00</p><a href=/cart>Add to cart</a></div>"
    for entry in (post, card):
        entries = "".join(map(entry.format, range(1, 7)))
        page = Page(f"<title>Quay</title><h1>Quay</h1><div id=all>{entries}</div><p>Welcome</p>")
        assert segment(page)[0].node.id == "all"
