"""Whether a pick means a thing or a place, how that is said, and how a place is followed."""

import pytest

from pagequilt.engine.following import describe, description_of, learn, sample_of
from pagequilt.engine.html.page import Page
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
)
from tests.engine.following.small_pages import SPORT, TOP, section

LEAGUE = table("Team | Points", "Rovers | 25", "United | 22", "Athletic | 19")
NEW_LEAGUE = table("Team | Points", "United | 28", "Athletic | 27", "Rovers | 26")
CARDS = card("Kettle", "€30") + card("Mug", "€5") + card("Pan", "€18")


def forecast(*hours, columns="Wind | Waves"):
    rows = (f"2027-01-03 {hour}:00 | {hour}.1 | {hour}.2" for hour in hours)
    return f"<h2>Forecast</h2>{table(f'Time | {columns}', *rows)}"


@pytest.mark.parametrize(
    ("html", "selector", "asked", "follows", "words"),
    [
        (product("Dune", "£19.99"), PRICE, None, "thing", "the price of Dune"),
        (product("Dune", "£19.99"), PRICE, "place", "place", "the price in this place"),
        (product("Dune", "£19.99"), "#about", None, "thing", "“About it” of Dune"),
        (product("Dune", "£19.99"), "main", None, "thing", "“Dune”"),
        (CARDS, ".card:first-child .price", None, "thing", "the price of Kettle"),
        (CARDS, ".card:first-child", None, "thing", "“Kettle”"),
        (CARDS, ".card:first-child .price", "place", "place", "the price in the first item"),
        (LEAGUE, cell(1, 2), None, "thing", "“Points” of Rovers"),
        (LEAGUE, "tr:nth-child(2)", None, "thing", "the row of Rovers"),
        (LEAGUE, "tr:nth-child(2)", "place", "place", "the first row"),
        (LEAGUE, cell(1, 1), None, "place", "“Team” in the first row"),
        (LEAGUE, cell(3, 2), "place", "place", "“Points” in the last row"),
        (
            tiles(Visitors=5, Orders=2),
            ".tile:first-child b",
            None,
            "thing",
            "the figure of Visitors",
        ),
        (forecast(10, 11, 12), cell(1, 2), None, "place", "“Wind” in the first row of Forecast"),
        (forecast(10, 11, 12), cell(2, 2), None, "thing", "“Wind” of 2027-01-03 11:00"),
        (TOP + SPORT, "section:first-child", None, "thing", "“Top”"),
        (
            "<div id=comic><img src=a.png></div><p>Archive",
            "img",
            None,
            "place",
            "the picture in this place",
        ),
    ],
)
def test_a_pick_is_put_in_words(html, selector, asked, follows, words):
    page = Page(html)
    description = describe(page, page.select(selector), asked)
    assert (description.follows, description.words) == (follows, words)
    assert description_of(picked(html, selector, asked)[0]) == description


def test_the_first_row_of_a_forecast_rolls_on_while_a_later_one_stays_with_its_hour():
    later = forecast(11, 12, 13), forecast(12, 13, 14, columns="Waves | Wind"), forecast(20, 21)
    before = forecast(10, 11, 12)
    assert found_in_turn(picked(before, cell(1, 2)), *later) == ["11.1", "12.2", "20.1"]
    assert found_in_turn(picked(before, cell(2, 2)), *later) == ["11.1", None, None]


def test_the_newest_entry_of_a_log_is_followed_at_either_end():
    assert found(forecast(12, 11, 10), cell(1, 3), forecast(14, 13, 12, 11, 10)) == "14.2"
    assert found(forecast(*range(10, 19)), cell(9, 3), forecast(*range(10, 22))) == "21.2"


def test_the_first_day_of_a_row_of_tiles_rolls_on():
    before = tiles(Montag="3°", Dienstag="5°", Mittwoch="8°")
    assert (
        found(before, ".tile:first-child b", tiles(Dienstag="6°", Mittwoch="9°", Donnerstag="2°"))
        == "6°"
    )


def test_the_newest_release_rolls_on():
    def releases(*versions):
        return "<h2>Releases</h2><ul>" + "".join(f"<li><a>v{v}</a> <i>notes</i>" for v in versions)

    assert (
        found(releases("2.1.0", "2.0.3"), "li:first-child a", releases("2.2.0", "2.1.0"))
        == "v2.2.0"
    )


def test_either_inference_can_be_turned_round():
    assert found(LEAGUE, cell(1, 2), NEW_LEAGUE) == "26"
    assert found(LEAGUE, cell(1, 2), NEW_LEAGUE, follows="place") == "28"
    assert found(forecast(12, 11), cell(1, 2), forecast(13, 12, 11), follows="thing") == "12.1"
    after = card("Mug", "€6") + card("Kettle", "€31") + card("Pan", "€18")
    assert found(CARDS, ".card:first-child .price", after, follows="place") == "€6"


def test_a_story_can_be_followed_as_itself_or_as_the_top_one():
    one, two, three = (
        "Bridge reopens after its repairs",
        "Council backs the new library",
        "Storm closes the harbour",
    )
    before, selector = section("Top", one, two) + SPORT, "section:first-child li:first-child"
    pushed, dropped = section("Top", three, one, two) + SPORT, section("Top", three, two) + SPORT
    assert found(before, selector, pushed, follows="place") == three
    assert found(before, selector, pushed, follows="thing") == one
    assert found(before, selector, dropped, follows="thing") is None


def test_a_place_is_missing_without_its_column_or_its_table():
    def results(**margins):
        rows = (
            (s, f"2027-01-03 10:00 | {n}", f"2027-01-03 09:00 | {n}0") for s, n in margins.items()
        )
        return "".join(table("Time | Margin", *both, caption=state) for state, *both in rows)

    before, selector = results(Ohio=1, Iowa=2), f"table:last-child {cell(1, 2)}"
    assert found(before, selector, results(Iowa=3, Ohio=4)) == "3"
    assert found(before, selector, results(Ohio=4, Utah=5)) is None
    assert found(before, selector, before.replace("Margin", "Turnout")) is None


def test_turning_it_round_later_replaces_what_was_learnt():
    page = Page(LEAGUE)
    (thing,) = picked(LEAGUE, cell(1, 2))
    place = learn(thing, sample_of(page, page.select(cell(1, 2)), confirmed=True, follows="place"))
    assert found_in_turn([place], NEW_LEAGUE, LEAGUE) == ["28", "25"]
    back = learn(place, sample_of(page, page.select(cell(1, 2)), confirmed=True, follows="thing"))
    assert found_in_turn([back], NEW_LEAGUE, LEAGUE) == ["26", "25"]


@pytest.mark.parametrize(
    "keys",
    [
        (
            "Mon 4 Jan, 14:00 CET",
            "Mon 4 Jan, 13:00 CET",
            "Mon 4 Jan, 12:00 CET",
            "Mon 4 Jan, 9:00 CET",
        ),
        ("04.01.2027", "03.01.2027", "02.01.2027", "01.01.2027"),
        ("1月4日", "1月3日", "1月2日", "1月1日"),
        ("5 minutes ago", "2 hours ago", "3 hours ago", "2 days ago"),
        ("Q1 2027", "Q4 2026", "Q3 2026", "Q2 2026"),
        ("2027", "2026", "2025", "2024"),
        ("Round 13", "Round 12", "Round 11", "Round 10"),
        ("1304", "1303", "1302", "1301"),
    ],
    ids=lambda keys: keys[0],
)
def test_the_newest_row_is_known_however_it_is_dated(keys):
    rows = [f"{key} | {figure}" for key, figure in zip(keys, (40, 30, 20, 10), strict=True)]
    assert found(table("When | Count", *rows[1:]), cell(1, 2), table("When | Count", *rows)) == "40"
