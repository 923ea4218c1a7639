"""A value moves with its name, and is missing when the name goes."""

from random import Random

import pytest

from tests.engine.following.fact_pages import (
    PRICE,
    card,
    cell,
    found,
    found_in_turn,
    picked,
    product,
    table,
    tiles,
    why_missing,
)

RATES = table(
    "Currency | Buy | Sell", "Pound | 0.85 | 0.87", "Dollar | 1.08 | 1.10", "Yen | 162 | 165"
)


@pytest.mark.parametrize("seed", range(25))
def test_a_cell_is_found_however_rows_and_columns_are_shuffled_or_dropped(seed):
    random = Random(seed)
    towns, columns = ["Oslo", "Porto", "Graz", "Turku", "Ghent"], ["Rain", "Wind", "Sun", "Snow"]

    def page(towns, columns):
        figures = {(town, each): str(random.randint(0, 30)) for town in towns for each in columns}
        rows = (" | ".join([town, *(figures[town, each] for each in columns)]) for town in towns)
        return table(" | ".join(["Town", *columns]), *rows), figures

    before, _ = page(towns, columns)
    row, column = random.randrange(5), random.randrange(4)
    after, figures = page(random.sample([*towns, "Bern"], 5), random.sample([*columns, "Fog"], 4))
    expected = figures.get((towns[row], columns[column]))
    assert found(before, cell(row + 1, column + 2), after) == expected


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("Cases on 3 May | Deaths on 3 May", "Deaths on 4 May | Cases on 4 May", "41"),
        ("Fälle (03.05.2026) | Tote (03.05.2026)", "Tote (04.05.2026) | Fälle (04.05.2026)", "41"),
        ("Case count | Deaths", "Deaths* | Total cases", "41"),
        ("Cases 2025 | Cases 2024", "Cases 2026 | Cases 2025", "41"),
        ("Cases 2025 | Cases 2024", "Cases 2027 | Cases 2026", None),
        ("Number of cases | Share", "Number of deaths | Share", None),
        ("Min temp | Max temp", "Max temp | Wind", None),
        ("Price incl. tax | Price excl. tax", "Price excl. tax | Stock", None),
    ],
)
def test_a_column_may_be_reworded_but_not_replaced(old, new, text):
    before = table(f"Town | {old}", "Oslo | 10 | 1", "Graz | 20 | 2", "Bern | 30 | 3")
    after = table(f"Town | {new}", "Oslo | 11 | 12", "Graz | 40 | 41", "Bern | 50 | 51")
    assert found(before, cell(2, 2), after) == text


def test_the_reason_gives_the_name_that_went():
    after = RATES.replace("Dollar", "Franc")
    assert why_missing(RATES, cell(2, 3), after) == "nothing is named “Sell”, “Dollar” any more"


def test_a_cell_is_found_when_its_table_is_turned_or_becomes_cards():
    turned = table(
        "Currency | Yen | Dollar | Pound", "Buy | 163 | 1.09 | 0.84", "Sell | 166 | 1.11 | 0.88"
    )
    assert found(RATES, cell(2, 3), turned) == "1.11"
    box = "<article><h3>{}</h3><dl><dt>Sell<dd>{}<dt>Buy<dd>{}</dl></article>"
    assert (
        found(RATES, cell(2, 3), box.format("Yen", 166, 163) + box.format("Dollar", 1.11, 1.09))
        == "1.11"
    )


def test_a_row_that_several_tables_have_is_told_by_its_section():
    def page(**totals):
        rows = (
            (town, table("Ward | Votes", "North | 1", f"Total | {n}")) for town, n in totals.items()
        )
        return "".join(f"<h2>{town}</h2>{each}" for town, each in rows)

    before, selector = page(Oslo=10, Graz=20), f"table:last-child {cell(2, 2)}"
    assert found(before, selector, page(Graz=21, Oslo=11)) == "21"
    assert found(before, selector, page(Oslo=11, Bern=30)) is None
    assert found(before, selector, page(Oslo=11)) is None


def test_rows_that_share_a_name_are_told_apart_by_the_next_column():
    before = table(
        "Item | Size | Price",
        "Tea | Small | €2",
        "Tea | Large | €3",
        "Mocha | Small | €4",
        "Mocha | Large | €5",
    )
    after = table(
        "Item | Size | Price", "Mocha | Large | €6", "Tea | Large | €3.50", "Tea | Small | €2.50"
    )
    assert found(before, cell(2, 3), after) == "€3.50"
    assert found(before, cell(3, 3), after) is None


def test_a_cell_under_spanning_headers_keeps_both():
    def page(first, second, *figures):
        return f"""<table><tr><th rowspan=2>Team<th colspan=2>{first}<th colspan=2>{second}
            <tr><th>Won<th>Lost<th>Won<th>Lost<tr><td>Rovers{"".join(f"<td>{n}" for n in figures)}
            <tr><td>United<td>0<td>0<td>0<td>0</table>"""

    before, after = page("Home", "Away", 1, 2, 3, 4), page("Away", "Home", 5, 6, 7, 8)
    assert found(before, cell(2, 2), after) == "7"


def test_a_tile_whose_label_comes_after_its_figure_keeps_it():
    before, selector = tiles(Visitors=5, Orders=52, Returns=3), ".tile:nth-child(2) b"
    assert found(before, selector, tiles(Orders=60, Errors=9, Visitors=7)) == "60"
    assert found(before, selector, tiles(Visitors=7, Errors=9, Returns=3)) is None
    assert found(before, ".tile:nth-child(2)", tiles(Visitors=7, Errors=9, Returns=3)) is None


@pytest.mark.parametrize(
    ("layout", "selector"),
    [
        ("<p id=it>{}: <b>{}</b></p>", "b"),
        ("<p id=it>{}: {}</p>", "#it"),
        ("<dl><dt>{}<dd id=it>{}</dl>", "#it"),
        ("<div><h3>{}</h3><p id=it>{}</p></div>", "#it"),
    ],
)
def test_a_lone_figure_is_not_found_under_another_label(layout, selector):
    page = f"<h1>Harbour</h1><p>Open all year.</p>{layout}<footer>Write to us</footer>"
    before = page.format("Arrivals", 12)
    assert found(before, selector, page.format("Departures", 14)) is None
    assert found(before, selector, page.format("Arrivals", 14)).endswith("14")


PHONES = (
    card("Phone 15", "€700", "/15") + card("Phone 14", "€600", "/14") + card("Case", "€9", "/c")
)


@pytest.mark.parametrize(
    ("name", "link", "text"),
    [
        ("Phone 15 Pro", "/15-pro", None),
        ("Phone 16", "/16", None),
        ("Phone 15 – Sale!", "/15-sale", "€650"),
        ("Phone 15 128 GB", "/15", "€650"),
    ],
)
def test_a_card_with_one_word_more_is_another_model_unless_it_links_to_the_same(name, link, text):
    after = card(name, "€650", link) + card("Phone 14", "€600", "/14") + card("Case", "€9", "/c")
    assert found(PHONES, ".card:first-child .price", after) == text


def test_the_last_card_of_a_list_keeps_its_price_and_takes_no_others():
    assert found(PHONES, ".card:first-child .price", card("Phone 15", "€650", "/15")) == "€650"
    assert found(PHONES, ".card:first-child .price", card("Case", "€700", "/c")) is None


def test_a_charge_does_not_take_the_place_of_a_price_that_went():
    def page(price):
        box = "<div class=card><h3>{}</h3>{}<p>Delivery <i>€4.99</i></p></div>"
        return box.format("Kettle", price) + box.format("Toaster", "<b class=price>€20</b>")

    assert found(page("<b class=price>€30</b>"), ".card:first-child b", page("")) is None


def test_a_price_and_a_section_are_found_through_a_full_redesign():
    stories = ["Bridge reopens after repairs", "Council approves cycle lanes", "Choir wins a prize"]
    goods = {"Copper kettle": "€49.90", "Oak board": "€24.50", "Linen apron": "€31.00"}
    before = f"""<h1>Gazette</h1><main><section class=news id=news><h2>Town news</h2><ul>
        {"".join(f"<li><a href=/n/{len(each)}>{each}</a>" for each in stories)}</ul></section>
        <section><h2>Offers</h2><div class=cards>{"".join(card(*each) for each in goods.items())}
        </div></section></main>"""
    articles = "".join(f"<article><h4><a href=/n/{len(s)}>{s}</a></h4></article>" for s in stories)
    offers = "".join(
        f"<li class=x-prod><h4>{name}</h4><div class=x-buy><b>{price.replace('49', '44')}</b></div>"
        for name, price in reversed(goods.items())
    )
    after = f"""<b>Gazette</b><div class=x-wrap><div class=x-panel><h3>Offers</h3><ul>{offers}</ul>
        </div><div class=x-panel><div><h3>Town news</h3></div><div>{articles}</div></div></div>"""
    assert found(before, "#news", after) == " ".join(["Town news", *stories])
    assert found(before, ".card:first-child .price", after) == "€44.90"


def test_a_products_own_price_is_found_through_a_full_redesign():
    before = product("Dune", "£19.99", related=[("Emma", "£8.99"), ("Ivy", "£5.00")])
    after = """<title>Dune - Books</title><div class=a1><div class=a2><h1 class=a3>Dune</h1>
        <div class=a4><span>Frank Herbert</span></div><div class=a5><strong>£17.49</strong>
        <a>Buy now</a></div></div><ul><li><h4>Emma</h4><strong>£19.99</strong>
        <li><h4>Ivy</h4><strong>£5.00</strong></ul></div>"""
    assert found(before, PRICE, after) == "£17.49"


SALES = [
    "<del class=price>€49.90</del> <ins>€27.90</ins>",
    "<ins>€27.90</ins> <s><span class=price>€49.90</span></s>",
    "<span class=price style='text-decoration:line-through'>€49.90</span><b>€27.90</b>",
    "<style>.sale .price{text-decoration:line-through}</style><span class=sale>"
    "<span class=price>€49.90</span> <span>Save <i>€22.00</i></span> <em>€27.90</em></span>",
    "<span class=price hidden>€49.90</span><span class=offer>€27.90</span>",
]


@pytest.mark.parametrize("sale", SALES)
@pytest.mark.parametrize(
    "page",
    [
        "<h1>Kettle</h1><div id=it>{}</div><p>Ships in two days</p>",
        "<ul><li><h3>Kettle</h3><p id=it>{}</p>"
        "<li><h3>Mug</h3><p><span class=price>€5.00</span></ul>",
    ],
    ids=["alone", "in a list"],
)
def test_a_struck_price_gives_way_to_the_sale_price_and_returns(page, sale):
    usual = "<span class=price>{}</span>".format
    signatures = picked(page.format(usual("€49.90")), "#it .price")
    offers = sale, sale.replace("27", "25"), usual("€52.00")
    assert found_in_turn(signatures, *map(page.format, offers)) == ["€27.90", "€25.90", "€52.00"]


def test_a_struck_price_with_nothing_in_its_place_is_missing():
    page = "<h1>Kettle</h1><div><span class=price>{}</span>{}</div>".format
    after = page("<s>€49.90</s>", "<p>Sold out</p><p>Delivery: <b>€4.99</b></p>")
    assert why_missing(page("€49.90", ""), ".price", after) == "it is struck out"


def test_a_price_that_was_picked_struck_is_followed_struck():
    page = "<h1>Kettle</h1><p><del>{}</del> <ins>{}</ins></p>".format
    assert found(page("€49.90", "€27.90"), "del", page("€52.00", "€29.00")) == "€52.00"


def test_hidden_words_are_no_name():
    def page(*hidden):
        box = "<div class=card><h3 hidden>{}</h3><h3>{}</h3><b>{}</b></div>"
        return "".join(box.format(*each) for each in hidden)

    before = page(("x1", "Kettle", "€30"), ("x2", "Mug", "€5"))
    assert (
        found(before, ".card:first-child b", page(("x1", "Mug", "€6"), ("x9", "Kettle", "€31")))
        == "€31"
    )
    assert (
        found(before, ".card:first-child b", page(("Kettle", "Pan", "€6"), ("x2", "Mug", "€5")))
        is None
    )


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Kettle</h1><div id=it>{}</div><p>Ships in two days</p>",
        "<ul><li><h3>Kettle</h3><p id=it>{}</p><li><h3>Mug</h3><p><span>€5.00</span></ul>",
    ],
    ids=["alone", "in a list"],
)
def test_a_price_that_was_picked_in_a_sale_is_followed_after_it(page):
    before = page.format("<del>€49.90</del> <ins>€27.90</ins>")
    assert found(before, "ins", page.format("<span>€49.90</span>")) == "€49.90"


def test_a_list_price_or_a_saving_does_not_take_the_place_of_a_price_that_went():
    page = """<h1>Kettle</h1><div class=offer><span class=list>€79.90</span>{}
        <span class=cut>-10%</span></div><p>Ships in two days</p>""".format
    assert found(page("<span class=now>€71.91</span>"), ".now", page("")) is None


@pytest.mark.parametrize("hiding", ["hidden", "class=off", "style=display:none"])
def test_a_section_that_is_now_hidden_is_missing(hiding):
    stories = "".join(f"<li>Berth {n}b holds vessel {n}v</li>" for n in range(30))
    page = "<style>.off{{display:none}}</style><div {}><h2>Harbour</h2><ul>{}</ul></div><p>Contact"
    assert (
        why_missing(page.format("", stories), "div", page.format(hiding, stories)) == "it is hidden"
    )


@pytest.mark.parametrize("name", ["{rank}. {team}", "#{rank} {team}", "{team} ({points})"])
def test_a_rank_or_a_count_is_no_part_of_a_name(name):
    def league(**teams):
        ranked = enumerate(teams.items(), 1)
        rows = (f"{name.format(rank=n, team=team, points=p)} | {p}" for n, (team, p) in ranked)
        return table("Team | Points", *rows)

    before, after = league(Rovers=25, United=22, City=19), league(United=28, City=27, Rovers=26)
    assert found(before, cell(1, 2), after) == "26"


def test_a_column_of_symbols_for_ranks_names_no_row():
    before = table("順 | チーム | 点", "① | 韓国 | 6", "② | 日本 | 4", "③ | カナダ | 1")
    after = table("順 | チーム | 点", "① | 日本 | 7", "② | 韓国 | 6", "③ | カナダ | 1")
    assert found(before, cell(2, 3), after) == "7"
