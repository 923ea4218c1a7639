"""Small pages, each learnt from one snapshot unless the test says otherwise."""

import gc
import weakref

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.following import (
    Found,
    Missing,
    Sample,
    Signature,
    advance,
    follow,
    learn,
    sample_of,
    summarise,
    train,
)
from pagequilt.engine.html.page import Page
from tests.engine.following.small_pages import (
    BANNER,
    NEW_SPORT,
    NEW_TOP,
    SPORT,
    TOP,
    section,
    shown,
    text_of,
)


@pytest.mark.parametrize(("top", "sport"), [(TOP, SPORT), (NEW_TOP, NEW_SPORT)], ids=["old", "new"])
@pytest.mark.parametrize(
    "layout",
    [
        "{top}{sport}",
        BANNER + "{top}{sport}",
        "<div class=wrap>{top}</div>{sport}",
        "{sport}{top}",
        "{top}",
        "<main>{sport}</main><aside>{top}</aside>",
    ],
    ids=["still", "banner", "wrapped", "swapped", "alone", "moved"],
)
def test_a_section_is_followed_wherever_it_goes(layout, top, sport):
    page = Page(layout.format(top=top, sport=sport))
    (answer,) = follow(page, train([Page(TOP + SPORT)], ["section:first-child"]))
    assert answer.node.html == Page(top).select("section").html


@pytest.mark.parametrize(
    "after",
    [
        SPORT,
        NEW_SPORT,
        BANNER + SPORT,
        section("Culture", "Opera season begins tonight", "Museum buys rare map") + SPORT,
        "<div id=app>Loading…</div>",
        "<section></section><section></section>",
        "<div><h2>We value your privacy</h2><p>Accept cookies to go on.</p></div>",
        "",
    ],
)
def test_a_deleted_section_is_missing_and_never_its_look_alike(after):
    assert shown(TOP + SPORT, "section:first-child", after) is None


def test_a_block_that_is_still_loading_is_missing():
    page = "<h1>Kettle</h1><span id=price>{}</span>"
    assert shown(page.format("19.99 EUR"), "#price", page.format("Loading…")) is None
    waiting = "<p>Loading…</p><p>Please wait…</p>"
    assert shown(page.format("19.99 EUR"), "#price", page.format(waiting)) is None
    assert shown(page.format("Docked"), "#price", page.format("Loading")) == "Loading"


def test_a_section_is_found_when_all_markup_around_its_words_is_rewritten():
    stories = "<div>Bridge reopens after repairs</div><div>Storm closes the harbour</div>"
    after = (
        "<nav><a href=/>Home</a><a href=/top>Top</a></nav><div class=grid>"
        "<aside class=x1><header><h3>Sport</h3></header>"
        "<div><div>Rovers win the cup</div></div></aside>"
        f"<aside class=x1><header><h3>Top</h3></header><div>{stories}</div></aside></div>"
    )
    found = shown(TOP + SPORT, "section:first-child", after)
    assert found == "Top Bridge reopens after repairs Storm closes the harbour"


def test_two_components_never_share_one_element():
    signatures = train([Page(TOP + SPORT)], ["section:first-child", "section:last-child"])
    page = Page(section("Top and Sport", "Bridge reopens after repairs", "Rovers win the cup"))
    assert sum(isinstance(answer, Found) for answer in follow(page, signatures)) <= 1
    twice = follow(Page(SPORT + NEW_TOP), [signatures[0], signatures[0]])
    assert [type(answer) for answer in twice] == [Found, Found]


def test_a_state_that_passes_to_another_row_does_not_take_the_row_along():
    rows = "<ul><li><i>{}</i><b>Mail</b></li><li><i>{}</i><b>Search</b></li></ul>"
    found = shown(rows.format("Down", "Fine"), "li:first-child", rows.format("Fine", "Down"))
    assert found in ("Fine Mail", None)


def test_three_cards_keep_their_identities_when_their_class_changes():
    def cards(name, *titles):
        return Page(
            "".join(f"<article class={name}><h3>{t}</h3><p>On {t}</p></article>" for t in titles)
        )

    selectors = [f"article:nth-child({place})" for place in (1, 2, 3)]
    signatures = train([cards("card", "Tea", "Coffee", "Cocoa")], selectors)
    for order in (["Tea", "Coffee", "Cocoa"], ["Cocoa", "Tea", "Coffee"]):
        answers = follow(cards("tile", *order), signatures)
        assert [a.node.css_first("h3").text() for a in answers] == ["Tea", "Coffee", "Cocoa"]


def shop(price, *related, name="Steel kettle"):
    cards = "".join(
        f"<div class=product><h3>{other}</h3><span class=price>{cost}</span></div>"
        for other, cost in related
    )
    price = f"<span class=price>{price}</span>" if price else ""
    return f"<div class=product><h1>{name}</h1>{price}</div><aside><h2>Related</h2>{cards}</aside>"


KETTLE = shop("€19.99", ("Toaster", "€24.99"), ("Teapot", "€9.50"))


def test_a_price_is_followed_though_another_product_takes_its_old_value():
    after = BANNER + shop("€17.49", ("Mug", "€19.99"), ("Toaster", "€24.99"))
    assert shown(KETTLE, "body > div > .price", after) == "€17.49"


def test_a_removed_price_is_not_replaced_by_a_related_one():
    assert shown(KETTLE, "body > div > .price", shop(None, ("Toaster", "€19.99"))) is None


def test_a_price_in_a_list_stays_with_its_product():
    toaster = "aside > div:nth-child(2) > .price"
    assert (
        shown(KETTLE, toaster, shop("€19.99", ("Teapot", "€9.50"), ("Toaster", "€21.00")))
        == "€21.00"
    )
    assert (
        shown(KETTLE, toaster, shop("€19.99", ("Blender", "€24.99"), ("Teapot", "€9.50"))) is None
    )


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row.split()) for row in rows)
    return (
        f"<table><tr><th>Team<th>Played<th>Points{''.join(f'<tr>{each}' for each in cells)}</table>"
    )


LEAGUE = table("Rovers 10 25", "United 10 22", "Wanderers 10 19")


def test_a_row_and_a_cell_move_with_their_team():
    after = table("United 11 25", "Wanderers 11 22", "Rovers 11 26")
    assert shown(LEAGUE, "tr:nth-child(2)", after) == "Rovers 11 26"
    assert shown(LEAGUE, "tr:nth-child(2) > td:nth-child(3)", after) == "26"


def test_a_relegated_team_is_missing():
    after = table("Athletic 10 25", "United 10 22", "Wanderers 10 19")
    assert shown(LEAGUE, "tr:nth-child(2)", after) is None
    assert shown(LEAGUE, "tr:nth-child(2) > td:nth-child(3)", after) is None


def test_a_status_is_that_of_its_own_service():
    def status(**services):
        rows = (f"<li><b>{name}</b><span>{state}</span></li>" for name, state in services.items())
        return f"<h1>Status</h1><ul>{''.join(rows)}</ul>"

    before = status(API="Operational", Website="Operational", Mail="Down")
    after = status(Search="Operational", API="Down", Website="Operational", Mail="Operational")
    assert shown(before, "li:first-child span", after) == "Down"


@pytest.mark.parametrize("attributes", ["id=quote", "class=quote", ""])
@pytest.mark.parametrize("above", ["", "<p class=notice>Closed on Monday</p>"])
def test_a_block_whose_whole_text_changes_is_followed(attributes, above):
    page = f"<h1>Daily</h1>{{}}<div {attributes}><p>{{}}</p></div>{SPORT}"
    before = page.format("", "Well begun is half done.")
    after = page.format(above, "A stitch in time saves nine, they say.")
    assert shown(before, "body > div", after) == "A stitch in time saves nine, they say."


def test_a_picture_without_text_is_followed():
    page = (
        "<img class=logo src=logo.png>{}<div id=comic><img src=/strips/{}.png></div><p>Archive</p>"
    )
    after = Page(page.format(BANNER, "tuesday"))
    (answer,) = follow(after, train([Page(page.format("", "monday"))], ["#comic img"]))
    assert answer.node.attributes["src"] == "/strips/tuesday.png"


def test_edited_text_without_spaces_is_not_confused_with_its_neighbour():
    weather, market = (
        "東京地方は明日の朝から雨が降るでしょう",
        "日経平均株価は三日続けて値上がりした",
    )
    edited = weather.replace("朝", "夜")
    before = f"<div><p>{weather}</p><p>{market}</p></div>"
    after = f"<div><p>{market}。</p><p>{edited}</p></div>"
    assert shown(before, "p:first-child", after) in (edited, None)
    assert shown(before, "p:first-child", f"<div><p>{edited}</p></div>") == edited


def test_a_heading_outside_the_block_identifies_it():
    def lists(**named):
        return "".join(f"<h2>{h}</h2><ul><li>{a}<li>{b}</ul>" for h, (a, b) in named.items())

    before = lists(
        Jobs=("Baker wanted in town", "Driver for night shifts"),
        Flats=("Two rooms by the park", "Attic with a view"),
    )
    after = lists(
        Flats=("Studio near the station", "House to share"),
        Jobs=("Cook for the school", "Gardener for the summer"),
    )
    assert (
        shown(before, "ul:nth-of-type(1)", after) == "Cook for the school Gardener for the summer"
    )


def test_training_survives_a_change_of_structure_and_an_empty_day():
    oldest = Page(f"<table><tr><td>{SPORT}<td>{NEW_TOP}</table>")
    pages = [oldest, Page("Loading…"), Page(TOP + SPORT)]
    (signature,) = train(pages, ["section:first-child"])
    summary = summarise(signature)
    assert (summary.samples, summary.kind) == (2, "partly changing")
    assert "its heading “top”" in summary.learnt


def test_learning_does_not_drift_to_a_neighbour_while_the_block_is_away():
    signatures, seen = train([Page(TOP + SPORT)], ["section:first-child"]), []
    for html in [NEW_TOP + SPORT, *[SPORT, NEW_SPORT] * 4, NEW_SPORT + TOP]:
        page = Page(html)
        (answer,), signatures = advance(page, signatures)
        seen.append((text_of(page, answer) or "-").split()[0])
    assert seen == ["Top", *"-" * 8, "Top"]


def test_only_a_change_is_worth_a_sample():
    signatures = train([Page(TOP + SPORT)], ["section:first-child"])
    assert follow(Page(TOP + NEW_SPORT), signatures)[0].sample is None
    assert follow(Page(NEW_TOP + SPORT), signatures)[0].sample is not None
    assert follow(Page(NEW_TOP + SPORT), signatures, learning=False)[0].sample is None


def test_a_tile_that_keeps_its_lasting_words_is_learnt_from_once():
    def edition(weather, rest="Ferries leave from the north pier"):
        return Page(f"<section><h2>Harbour</h2><p>{rest}</p><p>{weather}</p></section>{SPORT}")

    signatures = train([edition("Calm and bright")], ["section:first-child"])
    for weather in ("Gales by noon", "Thick morning fog", "Showers easing later"):
        _, signatures = advance(edition(weather), signatures)
        assert signatures[0].samples == 2
    assert follow(edition("Sleet", "Ferries are cancelled all week"), signatures)[0].sample


def test_a_small_edit_to_a_large_block_is_seldom_worth_a_sample():
    def edition(number):
        entries = "".join(f"<li>Berth {n}b holds vessel {n}v</li>" for n in range(400))
        tide = f"<p>{number}</p>"
        return Page(f"<section><h2>Harbour</h2><ul>{entries}</ul>{tide}</section>{SPORT}")

    signatures = train([edition(0)], ["section:first-child"])
    for number in range(1, 50):
        (answer,), signatures = advance(edition(number), signatures)
        assert isinstance(answer, Found)
    assert signatures[0].samples < 12


def test_an_unchanged_structure_is_verified_without_reading_the_whole_page():
    page = Page(NEW_TOP + NEW_SPORT)
    (answer,) = follow(page, train([Page(TOP + SPORT)], ["section:first-child"]), learning=False)
    assert isinstance(answer, Found)
    assert "outline" not in vars(page)


def test_an_edited_paragraph_in_its_place_is_known_by_its_own_words_and_not_by_shared_ones():
    terms = "Tickets cannot be refunded, and latecomers wait until the interval."
    one = f"<p>Cellist plays Bach suites by candlelight on Friday. {terms}"
    other = f"<p>Puppeteers bring giant dragons to life for children. {terms}"
    signatures = train([Page(one + other)], ["p:first-child"])

    page = Page(one.replace("Cellist", "Young cellist") + other)
    (answer,) = follow(page, signatures, learning=False)
    assert "outline" not in vars(page)
    assert text_of(page, answer).startswith("Young cellist")
    assert shown(one + other, "p:first-child", other + one).startswith("Cellist")


def test_the_reason_says_what_stayed_and_what_changed():
    stories = "Bridge reopens after repairs", "Council backs new library"
    before, after = (section("Top", *stories, attributes=f"class={name}") for name in ("box", "x9"))
    (answer,) = follow(Page(after + SPORT), train([Page(before + SPORT)], [".box"]))
    assert answer.reason.startswith("same heading, text")
    assert answer.reason.endswith("; classes changed")


def test_doubt_offers_candidates_and_a_confirmation_settles_it():
    (signature,) = train([Page(TOP + SPORT)], ["section:first-child"])
    page = Page(f"<div id=a>{SPORT}{NEW_TOP}</div><div id=b>{SPORT}{NEW_TOP}</div>")
    (answer,) = follow(page, [signature])
    assert isinstance(answer, Missing)
    offered = {page.selector_of(candidate.node) for candidate in answer.candidates}
    assert offered >= {"#a > section:nth-of-type(2)", "#b > section:nth-of-type(2)"}

    chosen = page.select("#b > section:nth-of-type(2)")
    (answer,) = follow(page, [learn(signature, sample_of(page, chosen, confirmed=True))])
    assert answer.node.mem_id == chosen.mem_id


def test_one_of_ten_thousand_rows_is_found_with_a_small_signature():
    rows = [f"Part-{number} {number % 7} {number % 90}" for number in range(10_000)]
    (signature,) = train([Page(table(*rows))], ["table > tbody > tr:nth-child(7002)"])
    assert len(msgspec.json.encode(signature)) < 10_000
    page = Page(table(*reversed(rows)))
    assert text_of(page, follow(page, [signature])[0]) == rows[7000]


def test_a_very_deep_page_is_followed():
    assert shown(
        "<div>" * 3000 + TOP + SPORT, "section:first-child", "<div>" * 3001 + SPORT + TOP
    ).startswith("Top")


def test_a_followed_page_is_freed_without_the_garbage_collector():
    signatures = train([Page(TOP + SPORT)], ["section:first-child"])
    gc.disable()
    try:
        page = Page(SPORT + TOP)
        follow(page, signatures)
        outline = weakref.ref(page.outline)
        del page
        assert outline() is None
    finally:
        gc.enable()


PIECES = ["<div>", "</div>", "<p class=a>", "<h2>", "</h2>", "<table><td>", "<img src=a>", "<li>"]
PIECES += ["<a href=//x/y/>", "<svg><title>", "<noscript><b>", "<i id=''>", "word ", "12 ", "İ天"]
pages = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(pages, pages, st.integers(0, 100))
def test_any_element_can_be_learnt_stored_and_sought_in_any_page(before, after, number):
    page = Page(before)
    node = page.outline.nodes[number % len(page.outline)]
    sample = sample_of(page, node)
    assert msgspec.json.decode(msgspec.json.encode(sample), type=Sample) == sample
    signature = learn(learn(None, sample), sample)
    assert msgspec.json.decode(msgspec.json.encode(signature), type=Signature) == signature

    (answer,) = follow(Page(after), [signature])
    assert 0 <= answer.confidence <= 1
    assert answer.reason
    same = Page(before)
    (answer,) = follow(same, [signature])
    assert same.selector_of(answer.node) == page.selector_of(node)
