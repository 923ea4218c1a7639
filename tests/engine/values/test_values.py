from itertools import permutations

import pytest
from babel import Locale as CldrLocale
from babel.numbers import format_currency, get_decimal_symbol, list_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.content import read_content
from pagequilt.engine.currencies import CODES
from pagequilt.engine.html.page import Page
from pagequilt.engine.locales import DECIMAL_MARKS
from pagequilt.engine.values import Series, find_value, first_figure, labelled, read_values

BUY = "$5 <button {}>Add to cart</button>"
PLACES = (
    "en_US:USD en_GB:GBP en_IN:INR de_DE:EUR de_CH:CHF fr_FR:EUR fr_CA:CAD nl_NL:EUR pt_BR:BRL "
    "pl_PL:PLN sv_SE:SEK da_DK:DKK cs_CZ:CZK tr_TR:TRY ru_RU:RUB uk_UA:UAH ja_JP:JPY zh_CN:CNY "
    "ko_KR:KRW vi_VN:VND id_ID:IDR es_MX:MXN es_CL:CLP he_IL:ILS th_TH:THB en_ZA:ZAR"
)


def reading(html, lang="", elsewhere="", url="https://shop.test/"):
    page = Page(f"<html lang='{lang}'><div id=block>{html}</div><p>{elsewhere}</p>", url)
    node = page.select("#block")
    return read_values(page, node, read_content(page, node))


def value(html, **page):
    known = find_value(reading(html, **page))
    return known and known.value


def number(html, **page):
    found = value(html, **page)
    return found and found.number


def numbers_in_turn(*versions):
    last, found = None, []
    for html in versions:
        known = find_value(reading(html), last)
        found.append(known and known.value.number)
        last = known or last
    return found


def rows(*cells):
    return f"<table>{''.join(f'<tr><td>{name}<td>{cell}' for name, cell in cells)}</table>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("1.299,00 €", 1299),
        ("$1,299.00", 1299),
        ("<b>15 243 Kč</b> <s>21 777 Kč</s>", 15243),
        ("1&#8239;299,50 €", 1299.5),
        ("CHF 1'299.90", 1299.9),
        ("₹1,29,999", 129999),
        ("1.299,- €", 1299),
        ("1.234.567", 1234567),
        ("0.125", 0.125),
        ("12,5 %", 12.5),
        ("−3.5 °C", -3.5),
        ("Low -3°", -3),
        ("-$5", -5),
        ("٣٫٥", 3.5),
        ("1.2k stars", 1200),
        ("3万円", 30000),
        ("Phone 15 for €999", 999),
        ("Phone 15 $999", 999),
        ("Phone 15 99 €", 99),
        ("Kettle - 59 €", 59),
        ("Rated 4.5 out of 5", 4.5),
        ("<p>Updated 2 hours ago, 01.02.2026</p><p>41 berths</p>", 41),
        ("Last updated February 7, 2026 at 9:59 PM", None),
        ("Version 6.6.2", None),
        ("Covid-19", None),
        ("9" * 400, None),
    ],
)
def test_numbers_are_read_as_their_country_writes_them(html, expected):
    assert number(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("149\n <sup>99</sup> €", 149.99),
        ("Kettle 89\n <sup>99</sup> €", 89.99),
        ("118, 99 €", 118.99),
        ("$1,299<sup>99</sup>", 1299.99),
        ("<b>12</b><i>,</i><b>99</b> €", 12.99),
        ("149€99", 149.99),
        ("149⁹⁹ €", 149.99),
        ("1,75<sup>9</sup> €", 1.759),
        ("19,99<sup>1</sup> €", 19.99),
        ("149<sup>€99</sup>", 149.99),
        ("<div>$</div><div>149</div><div>99</div>", 149.99),
        ("<div>149,</div><div>99</div><div>zł</div>", 149.99),
        ("<i>$59.99</i><i><b>$</b><b>59</b><b>.</b><b>99</b></i>", 59.99),
        ("<b>$200</b><i>12 bids</i>", 200),
        ("49 € 12 reviews", 49),
    ],
)
def test_cents_that_stand_apart_are_joined(html, expected):
    assert number(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<del>$120.00</del> <ins>$89.00</ins>", 89),
        ("<b>$89</b><s>$120</s>", 89),
        ("<s>$80</s> $89", 89),
        ("<s>$120.00</s>", None),
        ("71,91 € 79,90 €", 71.91),
        ("Save $5! Now $54.99", 54.99),
        ("$54.99 Save $5", 54.99),
        ("$5 off: $54.99", 54.99),
        ("Was £14.99, now £9.99", 9.99),
        ("Regular price $120 Sale price $89", 89),
        ("Regular price $120", 120),
        ("<p>UVP 149,99 €</p><p>119,00 € inkl. MwSt. zzgl. 4,95 € Versand</p>", 119),
        ("De R$ 199,90 por R$ 149,90 ou 10x de R$ 14,99", 149.9),
        ("£220.00 + £12.00 delivery", 220),
        ("$59.99 + shipping", 59.99),
        ("$59.99 Free delivery on orders over $75", 59.99),
        ("<p>Free delivery</p><p>$59.99</p>", 59.99),
        ("<p>Shipping: $4.99</p><p>Kettle $59.99</p>", 59.99),
        ("8,33 € (36,22 € / kg)", 8.33),
        ("£12.50 per metre", 12.5),
        ("<p>100,00 € excl. btw</p><p>121,00 € incl. btw</p>", 121),
        ("<p>$499</p><p>or 4 payments of $124.75</p>", 499),
        ("<p>4.5 stars (120)</p><p>1,980円 送料 500円</p>", 1980),
        ("$10 – $20", 10),
        ("¥1,800 (税抜) ¥1,980 (税込)", 1980),
        ("<p>$45</p><p>Member price $40</p>", 45),
        ("<p>49,99 €</p><p>Lowest price in 30 days</p><p>39,99 €</p>", 49.99),
        ("1 BTC = $43,210.50", 43210.5),
        (rows(("Petrol", "1,89 €"), ("Diesel", "1,65 €")), None),
    ],
)
def test_the_price_to_pay_is_known_from_the_others(html, expected):
    assert number(html) == expected


def test_lists_and_articles_have_no_value():
    headlines = ["Oil reaches $100", "Snow is due", "A new ferry"]
    news = "".join(f"<li><a href=/{n}>{title}</a>" for n, title in enumerate(headlines))

    assert value(f"<ul>{news}</ul>") is None
    assert value(f"<p>{'The council met. ' * 20}It will spend about $40 on tea.</p>") is None


@pytest.mark.parametrize(
    ("html", "page", "expected", "is_unsettled"),
    [
        ("1,659 €", {"lang": "de"}, 1.659, False),
        ("1.659 €", {"lang": "de"}, 1659, False),
        ("1,659 €", {"elsewhere": "Coffee 2,50 €"}, 1.659, False),
        ("1.659 €", {"lang": "en", "elsewhere": "Postage 4,90 €"}, 1659, False),
        ("$3.459", {"lang": "en-US"}, 3.459, False),
        ("$3.340", {"lang": "es"}, 3340, False),
        ("$1,659", {}, 1659, False),
        ("KWD 1.659", {}, 1.659, False),
        ("1,659 €", {}, 1659, True),
        ("1.659 €", {"lang": "en"}, 1659, True),
    ],
)
def test_three_digits_after_a_mark_are_settled_by_the_page(html, page, expected, is_unsettled):
    found = value(html, **page)

    assert (found.number, found.is_unsettled) == (expected, is_unsettled)


def test_an_earlier_value_settles_the_mark_and_so_can_the_user():
    assert numbers_in_turn("1,70 €", "1,659 €") == [1.7, 1.659]
    assert value("1,659 €").read_with(",").number == 1.659


@pytest.mark.parametrize(
    ("html", "page", "currency", "unit"),
    [
        ("$5", {}, "USD", None),
        ("$5", {"url": "https://shop.example.ca/"}, "CAD", None),
        ("$5 AUD", {}, "AUD", None),
        ("99 kr", {"lang": "sv"}, "SEK", None),
        ("99 kr", {}, "kr", None),
        ("R4999.00", {}, "ZAR", None),
        ("5,67 Euro / Monat", {}, "EUR", "/Monat"),
        ("4<i>°C</i>", {}, None, "°C"),
        ("18 km/h", {}, None, "km/h"),
    ],
)
def test_a_value_has_its_currency_or_unit(html, page, currency, unit):
    found = value(html, **page)

    assert (found.currency, found.unit) == (currency, unit)


@pytest.mark.parametrize(
    "versions",
    [
        ("<h3>Steel kettle 1.7 L</h3>$59", "<h3>Steel kettle 1.7 L</h3>Sold out", "$39"),
        ("$59", "Call us on 555 0100", "$39"),
        ("$59 (≈ €45)", "Ask us (≈ €45)", "$39"),
        ("$59 + $4 shipping", "Ask us + $4 shipping", "$39"),
        ("<p>59 €</p><p>Kuljetus 4 €</p>", "<p>Kysy</p><p>Kuljetus 4 €</p>", "39 €"),
        ("59 € (5,90 €/kg)", "(5,90 €/kg)", "39 €"),
        ("59 € 79 €", "Esgotado 79 €", "39 €"),
        ("$59", "Currently unavailable. Used from $19", "$39"),
        ("$59", "Sign up and get $10", "$39"),
        ("$59", "$0.00", "$39"),
        ("$59", "4.5", "39.00"),
        ("59", "Rated 4.5", "39"),
        ("59,00", "Only 3 left", "39,00"),
        ("59 °F", "Humidity 40 %", "39 °F"),
        ("Guests: 59", "<p>Guests: none</p><p>Rooms: 4</p>", "<p>Guests: 39</p><p>Rooms: 4</p>"),
    ],
)
def test_no_other_number_takes_the_place_of_a_value(versions):
    assert numbers_in_turn(*versions) == [59, None, 39]


def test_a_value_does_not_change_a_thousandfold_with_the_page_s_other_numbers():
    last = find_value(reading("1,200 visitors", lang="en"))

    found = find_value(reading("1,300 visitors", lang="en", elsewhere="See notes 10,12"), last)

    assert found.value.number == 1300


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        (["$5", "Sold out", "$5"], [None, False, True]),
        (["12 seats", "Sold out", "4 seats"], [None, False, True]),
        (["Sold out", "<s>Sold out</s> In stock"], [False, True]),
        ([BUY.format(""), BUY.format("disabled"), BUY.format("")], [True, False, True]),
        ([BUY.format("disabled")], [None]),
    ],
)
def test_stock_is_followed_from_check_to_check(versions, expected):
    series, found = Series(began_at=0), []
    for html in versions:
        series = series.after(reading(html), 0)
        found.append(series.in_stock)

    assert found == expected


def test_pence_follow_pounds():
    assert numbers_in_turn("£1.05", "95p", "£1.10") == [1.05, 0.95, 1.1]


def test_a_price_is_followed_into_a_sale_and_out_of_it():
    sale = "<p>Regular price $120</p><p>Sale price $89</p>"

    assert numbers_in_turn("Regular price $120", sale, "Regular price $120") == [120, 89, 120]


@pytest.mark.parametrize(
    ("html", "in_stock", "count"),
    [
        ("In stock (5)", True, 5),
        ("In stock (19 available)", True, 19),
        ("Only 3 left", True, 3),
        ("Availability: Available", True, None),
        ("Almost sold out! In stock", True, None),
        ("Nur noch 2 auf Lager", True, 2),
        ("在庫あり", True, None),
        ("<button>Add to basket</button>", True, None),
        ("Unavailable. Get an email when it is back in stock", False, None),
        ("Get an email when it is back in stock", False, None),
        ("Back in stock soon", False, None),
        ("Not in stock", False, None),
        ("0 in stock", False, 0),
        ("In stock: No", False, None),
        ("This item is no longer available", False, None),
        ("Derzeit nicht verfügbar.", False, None),
        ("Ce produit n'est plus en stock", False, None),
        ("Avísame cuando esté disponible", False, None),
        ("Niet op voorraad", False, None),
        ("Нет в наличии", False, None),
        ("Stokta yok", False, None),
        ("暂时缺货", False, None),
    ],
)
def test_stock_is_read_with_its_negations(html, in_stock, count):
    found = value(html)

    assert (found.kind, found.in_stock, found.number) == ("stock", in_stock, count)


def test_other_things_that_are_available_say_nothing_of_stock():
    assert value("<p>$5</p><p>Credit plans available</p>").in_stock is None


@pytest.mark.parametrize(
    ("html", "label", "expected"),
    [
        (rows(("Petrol", "1,89 €"), ("Diesel B7", "1,65 €")), "diesel b7", 1.65),
        (rows(("Petrol", "1,89 €"), ("Diesel B7", "1,65 €")), "Gas", None),
        (rows(("Diesel", "–"), ("Petrol", "1,89 €")), "Diesel", None),
        (rows(("VPS 2000", "13 €"), ("VPS 4000", "26 €")), "VPS 4000", 26),
        ("<h3>Dune</h3><p>Frank Herbert</p><p>£19.99</p>", "Dune", 19.99),
        ("<p>Price: sold out</p><p>Rated 4.5</p>", "Price", None),
        ("Price: sold out / Rated 4.5", "Price", None),
        ("<p>Price: on request</p><p>Rated 4.5</p>", "Price", None),
        ("Price: <s>$120</s> $89", "Price", 89),
        ("Price: $120 now $89", "Price", 89),
        ("$59 Shipping: $4", "Shipping", 4),
    ],
)
def test_a_label_names_one_of_several_figures(html, label, expected):
    found = labelled(reading(html).figures, label)

    assert (found and found.number) == expected


def test_a_price_that_is_words_is_no_value():
    assert value("<p>Price: sold out</p><p>Rated 4.5</p>") is None


def test_a_block_of_several_figures_has_a_first():
    assert first_figure(reading(rows(("5", "100"))).figures).number == 5
    assert first_figure(reading(rows(("2", "$7"), ("3", "$9"))).figures).number == 7


def test_the_tables_agree_with_cldr():
    assert {name: get_decimal_symbol(name) for name in DECIMAL_MARKS} == DECIMAL_MARKS
    assert set(CODES.values()) - list_currencies() == {"BTC"}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    cents=st.integers(1, 10**9),
    place=st.sampled_from(PLACES.split()),
)
def test_any_price_that_cldr_writes_is_read_back(cents, place):
    name, currency = place.split(":")
    amount = cents if currency in ("JPY", "KRW", "VND", "CLP", "IDR") else cents / 100
    written = format_currency(amount, currency, locale=CldrLocale.parse(name))

    found = value(written, lang=name)

    assert (found.number, found.currency) == (amount, currency), written


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0159.,- $€R/%k²٣(:", "<b>", "</b>", "<p>", "<s>", "99", "kr"])))
def test_any_jumble_of_digits_and_signs_can_be_read(pieces):
    found = reading("".join(pieces))

    known = find_value(found)

    assert known is None or known.value.number in [figure.number for figure in found.figures]


@pytest.mark.parametrize(
    "entry",
    [
        "<li><h3><a href=/{0}>{0}</a></h3><p>£5</p><p>{1}</p><button>Add to cart</button></li>",
        "<tr><td>{0}<td>{1}",
    ],
)
@pytest.mark.parametrize(("third", "expected"), [("In stock", True), ("Sold out", False)])
def test_a_list_is_in_stock_if_any_entry_is_in_whatever_order(entry, third, expected):
    around = "<ul>{}</ul>" if entry.startswith("<li") else "<table>{}</table>"
    for order in permutations([("Dune", "Sold out"), ("Emma", "Sold out"), ("Walden", third)]):
        html = around.format("".join(entry.format(*each) for each in order))

        assert reading(html).stock.in_stock is expected


def test_what_a_product_recommends_does_not_put_it_in_stock():
    others = "".join(f"<li><a href=/{n}>Book {n}</a><p>£5</p><p>In stock</p>" for n in range(3))

    assert reading(f"<p>Sold out</p><ul>{others}</ul>").stock.in_stock is False


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Python 3.11", None),
        ("Download numpy 1.26 today", None),
        ("Latest version: 4.2", None),
        ("Rated 4.5", 4.5),
        ("Kettle 4.5 out of 5", 4.5),
        ("Diesel: 1.65", 1.65),
        ("Oslo 3.5 °C", 3.5),
        ("3.11", 3.11),
    ],
)
def test_a_version_is_no_value(html, expected):
    assert number(html) == expected


@pytest.mark.parametrize("html", ["<b>95</b> <s>136</s>", "<s>136</s> <b>95</b>", "€95 <s>136</s>"])
def test_a_struck_number_is_no_part_of_the_one_beside_it(html):
    assert number(html) == 95


def test_a_figure_that_is_called_former_is_not_the_value():
    assert numbers_in_turn("136", "Was 136, now 95") == [136, None]
    assert number("Was 136, now 95") == 95
