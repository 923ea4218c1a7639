"""A product's facts with no pick, in the markup that common shop software writes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.fields import Field, extract_product
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation import segment

HEADER = (
    "<header><a href=/>Corner Shop</a><p>Free delivery over £50</p>"
    "<a href=/basket class=cart><span class=price>£12.00</span></a></header>"
)
BUTTON = "<button>Add to cart</button>"


def cards(*prices):
    return "".join(
        f"<li class=tile><a href=/p/{n}><img src={n}.jpg></a><h3><a href=/p/{n}>Teapot {n}</a></h3>"
        f"<span class=price>£{price}</span><p>In stock</p>{BUTTON}</li>"
        for n, price in enumerate(prices)
    )


def declaring(price=None, availability=None, currency="GBP", **more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency}
    offer["availability"] = availability and f"https://schema.org/{availability}"
    data = {"@type": "Product", "name": "Steel kettle", "offers": offer} | more
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def shop(box, head="", *, before="", language="en"):
    others = f"<section><h2>You may like</h2><ul>{cards('5.00', '6.00', '7.00')}</ul></section>"
    return Page(
        f"<html lang={language}><title>Steel kettle | Corner Shop</title>{head}{HEADER}<main>"
        f"<div>{before}<h1>Steel kettle</h1>{box}</div>{others}</main><footer>Gifts £10</footer>"
    )


def price_of(*arguments, **options):
    return extract_product(shop(*arguments, **options))["price"].value


def test_name_price_currency_and_stock_are_found():
    page = shop(f"<p class=price>£24.99</p><p>Only 3 left</p>{BUTTON}")
    name, price, stock = extract_product(page).values()

    assert (name.value, price.value, price.currency, stock.value) == (
        *("Steel kettle", 24.99, "GBP", True),
    )
    assert [page.select(each.selector).text() for each in (name, price, stock)] == [
        *("Steel kettle", "£24.99", "Only 3 left"),
    ]


@pytest.mark.parametrize(
    "button",
    [
        "<input type=image src=b.gif alt='Add to Cart'>",
        "<button><img src=b.gif alt='Dodaj do koszyka'></button>",
        "<a class=addToCart href=#></a>",
        "<button><span>Add</span> <span>to basket</span></button>",
    ],
)
def test_a_button_that_is_a_picture_or_in_pieces_says_that_it_is_in_stock(button):
    assert extract_product(shop(f"<p class=price>£24.99</p>{button}"))["in_stock"].value is True


def test_a_stock_line_needs_no_element_of_its_own():
    box = f"<div>{'A fine kettle. ' * 12}<br>Out of stock<br><b class=price>£24.99</b></div>"
    assert extract_product(shop(box))["in_stock"].value is False


def test_rows_with_and_without_tax_are_one_price():
    rows = "<tr><td>Cena s DPH:<td>1 210 Kč<tr><td>Cena bez DPH:<td>1 000 Kč"
    assert price_of(f"<table>{rows}</table><input type=submit value=Koupit>") == 1210


def test_an_empty_place_for_a_former_price_does_not_make_the_price_one():
    box = "<p class=prices><i class=oldPrice></i><b class=currentPrice>69.<sup>99</sup></b></p>"
    assert price_of(f"{box}{BUTTON}<dl><dt>Versandkosten:<dd>29,00 €</dl>") == 69.99


@pytest.mark.parametrize(
    "box",
    [
        "<p class=price><del><span class=amount><bdi><span>£</span>30.00</bdi></span></del> "
        "<ins><span class=amount><bdi><span>£</span>24.99</bdi></span></ins></p>",
        "<div class=price-box><span class=special-price><span>Special Price</span> "
        "<span class=price>£24.99</span></span> <span class=old-price><span>Regular Price</span> "
        "<span class=price>£30.00</span></span></div>",
        "<div class='price price--on-sale'><div class=price__regular><span>Regular price</span> "
        "<span class='price-item price-item--regular'>£24.99</span></div><div class=price__sale>"
        "<span>Regular price</span> <s class=price-item>£30.00</s> <span>Sale price</span> "
        "<span class='price-item price-item--sale'>£24.99</span></div></div>",
        "<div class=product-prices><div class=product-discount><span class=regular-price>£30.00"
        "</span></div><div class=current-price><span>£24.99</span> <i>Save £5.01</i></div></div>",
        "<div class='flex gap-2'><span class='text-sm'>£30.00</span> "
        "<span class='text-xl'>£24.99</span></div>",
        "<table><tr><td>RRP:</td><td>£30.00</td></tr><tr><td>Price:</td><td>£24.99</td></tr>"
        "<tr><td>You save:</td><td>£5.01</td></tr></table>",
        "<ul><li>Brand: Acme</li><li>Reward points: 400</li></ul>"
        "<ul><li><h2>£24.99</h2></li><li>Ex Tax: £20.83</li><li>10 or more £19.00</li></ul>",
        "<div class=price><span>£</span><span>24</span><sup>99</sup></div>",
        "<div class=price><span>£24</span><sup>99</sup></div>",
        "<p>Or 3 payments of <b>£8.33</b></p><p>£24.99</p><p>Delivery: £3.95</p>",
        "<p class=unit-price>£14.70 / litre</p><p class=price>£24.99</p>",
        "<p>Spend £40 and get a mug worth £6 for nothing</p><b>£24.99</b>",
        "<div class=price-row><span>4.5</span> <span>(12)</span></div><p class=price>£24.99</p>",
        "<p class=price hidden>£19.99</p><p class=price>£24.99</p>",
        "<p class=price>£24.99</p><label><input type=checkbox> Gift wrap <span class=price>£2.00"
        "</span></label><select><option>Large £29.99</option></select>",
        "<p class=price>£24.99 – £39.99</p>",
        "<p class=price>From £24.99</p>",
        "<p>£30.00</p><p>£24.99</p><p>It boils a litre and a half in three minutes, and stops.</p>",
        "<div class=price><span class=currency-icon></span>24.99</div>",
        "<p><span class=price>£24.99</span> inc. VAT <span class=price>£20.83</span> ex. VAT</p>",
        "<div><span class=was>£30.00</span></div><div><span class=now>£24.99</span></div>",
        "<div class=price>Price: <b>£24.99</b> <small>(approx. €29.10)</small></div>",
    ],
)
@pytest.mark.parametrize("head", ["", declaring(30)], ids=["undeclared", "stale"])
def test_the_price_to_pay_is_told_from_those_around_it(box, head):
    assert price_of(box + BUTTON, head) == 24.99


def test_a_price_may_stand_above_the_name():
    assert price_of(BUTTON, before="<p class=price>£24.99</p>") == 24.99


def test_an_old_shop_needs_no_heading_and_no_currency_that_is_known():
    page = Page(
        "<title>Buy a Steel kettle, 1.7 litres, today</title><h1>Corner Shop</h1>"
        "<table><tr><td><b>Steel kettle, 1.7 litres</b><tr><td>Price:<td>1 200 сум</table>"
    )

    assert [each.value for each in extract_product(page).values()] == [
        *("Steel kettle, 1.7 litres", 1200, None),
    ]


def test_a_number_may_be_a_name():
    page = Page("<title>1984 | Corner Shop</title><h1>1984</h1><p class=price>£8.99</p>")

    assert [each.value for each in extract_product(page).values()] == ["1984", 8.99, None]


def test_declared_data_chooses_among_shown_prices():
    box = "<p><b>£31.00</b></p><p>Our finest kettle</p><p><b>£24.99</b></p>"

    assert price_of(box, declaring("24.99")) == 24.99


@pytest.mark.parametrize(
    "data",
    [
        '{"@type": "product", "name": "Steel\nkettle", "offers": {"price": "24,99"}}',
        '{"mainEntity": {"@type": "https://schema.org/Product", "offers": [{"price": 24.99}]}}',
        '{"@graph": [{"@type": ["ProductGroup"], "hasVariant": [{"offers": {"price": 24.99}}]}]}',
    ],
)
def test_structured_data_is_read_as_shops_write_it(data):
    assert price_of("", f"<script type=application/ld+json>{data}</script>") == 24.99


def test_a_price_that_is_only_declared_has_no_selector():
    found = extract_product(shop("<p class=price></p>", declaring("24.99", "InStock")))

    assert (found["price"], found["in_stock"]) == (
        Field(None, None, 24.99, "GBP"),
        Field(value=True),
    )


@pytest.mark.parametrize(
    ("box", "head"),
    [
        ("<p>Sold out</p>", declaring(24.99, "InStock")),
        ("<p>Ask us for a price</p>", ""),
        ("<p class=price>£0.00</p>", declaring(0)),
        ("<p>Sold out</p><p>Delivery: £3.95</p>", declaring()),
        ("", declaring(offers=[{"price": 10}, {"price": 20}])),
    ],
)
def test_no_price_is_given_when_the_product_shows_none(box, head):
    assert price_of(box, head) is None


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Kitchen</h1><ul>{cards('5.00', '6.00')}</ul>",
        f"<h1>Kitchen</h1><ul>{cards('5.00')}</ul>",
        "<h1>Kitchen</h1><p>The council will spend <b>£400</b> on a kettle this year.</p>",
        "<h1>Kitchen</h1><table><tr><th>Item<th>Price<tr><td>Tea<td>£2<tr><td>Cake<td>£3</table>",
        "<h1>Kitchen</h1><div>"
        + "".join(
            f"<div class=plan><h2>{name}</h2><p class=price>£{n}</p><a href=/buy>Buy now</a></div>"
            for n, name in enumerate(["Small", "Medium", "Large"], 5)
        ),
        "<h1>Kitchen</h1><p>We spent</p><p>£120</p><p>and then, in a later year,</p><p>£300</p>",
        "<h1>Page not found</h1><p>Try the search.</p>",
    ],
)
def test_a_page_of_another_kind_has_no_product(body):
    page = Page(f"<title>Kitchen | Corner Shop</title>{HEADER}<main>{body}</main>")

    assert set(extract_product(page).values()) == {Field()}


@pytest.mark.parametrize(
    ("box", "declared", "expected"),
    [
        ("<p>Out of stock</p>", "InStock", False),
        (f"<p>In stock</p>{BUTTON}", "OutOfStock", True),
        ("<button disabled>Sold out</button>", None, False),
        (BUTTON, None, True),
        (f"<label>Large: sold out</label>{BUTTON}", None, True),
        ("<button disabled>Add to cart</button>", "OutOfStock", False),
        ("<button disabled>Add to cart</button>", None, None),
        (f"<span class=badge>Sold out</span>{BUTTON}", "InStock", None),
        ("", None, None),
    ],
)
def test_stock_is_what_the_visitor_is_told(box, declared, expected):
    page = shop(f"<p class=price>£24.99</p>{box}", declaring(24.99, declared))

    assert extract_product(page)["in_stock"].value is expected


def test_the_declared_currency_says_whose_dollar_it_is():
    def currency(shown, code):
        page = shop(f"<p class=price>{shown}</p>", declaring(24.99, currency=code))
        return extract_product(page)["price"].currency

    assert [currency("$24.99", "CAD"), currency("24.99", "SEK"), currency("€22", "USD")] == [
        *("CAD", "SEK", "EUR"),
    ]


@given(st.integers(100, 9_999_999), st.booleans())
def test_any_amount_is_read_as_its_country_writes_it(cents, is_german):
    written = f"{cents / 100:,.2f}"
    shown = f"{written.translate(str.maketrans(',.', '.,'))} €" if is_german else f"£{written}"

    assert price_of(f"<p>{shown}</p>{BUTTON}", language="de" if is_german else "en") == cents / 100


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(["price", "offers", "priceCurrency", "availability", "priceType"]),
                inner,
            )
        ),
        max_leaves=8,
    )
)
def test_no_structured_data_overrules_a_plainly_shown_price(offers):
    assert price_of(f"<p class=price>£24.99</p>{BUTTON}", declaring(offers=offers)) == 24.99


UPGRADE = "<p>Note</p>" * 20 + "<a href=/pro>Buy now</a>"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("Acme", "<div><p>Revenue</p><p class=price>$4,300</p></div>"),
        ("Acme", "<div><p>$4,300</p><p>Available balance</p></div>"),
        ("Acme", f"<div><h3>Umsatz</h3><p>Letzte Woche</p><p>4.300 €</p></div>{UPGRADE}"),
        ("Acme", "<p class=price>$4,300</p><p>+8.5%</p>"),
        ("Acme", "<div><span>Wallet</span><b>$4,300</b></div>"),
        ("Acme", "<section><h2>This quarter</h2><p>All regions</p><p>$4,300</p></section>"),
        ("Acme", "<table><tr><th>Town<th>Rent<tr><td>Graz<td>Now €900<tr><td>Oslo<td>n/a</table>"),
        ("Dashboard", "<p class=price>$4,300</p>"),
        ("Your basket", "<p>Price: $43.00</p>"),
    ],
)
def test_an_amount_in_a_report_is_no_price(name, body):
    page = Page(f"<title>{name}</title><h1>{name}</h1>{body}")
    assert extract_product(page)["price"].value is None
    assert all(block.score < 1 for block in segment(page))


@pytest.mark.parametrize("name", ["New Balance 574", "The Art of Sales", "Budget planner"])
def test_a_product_may_be_named_after_money(name):
    page = Page(f"<title>{name}</title><h1>{name}</h1><p>$43.00</p>{BUTTON}")
    assert extract_product(page)["price"].value == 43


def test_a_search_result_with_the_pages_title_is_not_its_product():
    names = ["Dune", "Emma", "Kim", "Walden"]
    found = "".join(f"<li><h2>{n}</h2><p class=price>£5.00</p><a href=/{n}>See</a>" for n in names)
    assert extract_product(Page(f"<title>Dune</title><ul>{found}</ul>"))["price"].value is None


def test_a_price_in_quoted_code_is_not_for_sale():
    page = Page('<title>Usage</title><h1>Usage</h1><pre>show(<span>"£9.99"</span>)</pre>')
    assert extract_product(page)["price"].value is None


def test_the_first_card_of_a_list_without_links_is_not_the_product():
    card = "<div class=col><div><div><h5>{}</h5>{}</div><a href=#>Add to cart</a></div></div>"
    goods = {"Teapot": "$40.00", "Kettle": "$18.00", "Tray": "$25.00"}
    listed = "".join(card.format(*each) for each in goods.items())
    page = Page(f"<title>Shop</title><h1>Shop in style</h1><div class=row>{listed}</div>")
    assert extract_product(page)["price"].value is None
